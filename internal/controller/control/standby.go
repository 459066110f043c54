package control

import "errors"

// ErrStandby says that a webhook concerns a controller which another replica runs.
var ErrStandby = errors.New("this replica does not lead")
