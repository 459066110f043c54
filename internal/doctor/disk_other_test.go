//go:build !linux

package doctor_test

func confine() error { return nil }
