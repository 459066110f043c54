package health

// Leaving reports whether an object is Progressing because it is being deleted. No user's check has a say then.
func Leaving(body map[string]any) bool { return beingDeleted(body) }
