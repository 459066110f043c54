package fair

// lane holds the keys of one class, by flow. A key that has moved to another class is skipped when it comes up.
type lane[K comparable] struct {
	flows map[string][]*entry[K]
	// order has each of flows once, the next first.
	order   []string
	waiting int
}

func (l *lane[K]) push(e *entry[K]) {
	if l.waiting == 0 {
		l.flows, l.order = map[string][]*entry[K]{}, nil
	}
	if len(l.flows[e.flow]) == 0 {
		l.order = append(l.order, e.flow)
	}
	l.flows[e.flow] = append(l.flows[e.flow], e)
	l.waiting++
}

// pop must be called only while a key is waiting.
func (l *lane[K]) pop(class Class) *entry[K] {
	for {
		flow := l.order[0]
		e, rest := l.flows[flow][0], l.flows[flow][1:]
		if l.order = l.order[1:]; len(rest) > 0 {
			l.flows[flow], l.order = rest, append(l.order, flow)
		} else {
			delete(l.flows, flow)
		}
		if e.wanted && !e.taken && e.class == class {
			l.waiting--
			return e
		}
	}
}
