package lua

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	glua "github.com/yuin/gopher-lua"
)

// openLibraries gives the machine its libraries, less all that reaches outside it.
func (m *machine) openLibraries(open bool) {
	l := m.state
	m.open("package", glua.OpenPackage, "loaded", "loaders", "preload", "seeall")
	// The second loader reads files.
	l.GetField(l.GetGlobal("package"), "loaders").(*glua.LTable).Remove(2)
	m.openBase()
	m.openTable()
	m.openOS()
	if !open {
		return
	}
	m.openString()
	// The seed is that of the whole process.
	m.open("math", glua.OpenMath).RawSetString("randomseed", l.NewFunction(nothing))
	coroutine := m.open("coroutine", glua.OpenCoroutine)
	for _, name := range []string{"create", "wrap"} {
		before(coroutine, name, func(l *glua.LState) { m.pay(l, coroutinePrice) })
	}
}

// open opens a library. If names are given, it keeps only those.
func (m *machine) open(name string, opener glua.LGFunction, names ...string) *glua.LTable {
	m.state.Push(m.state.NewFunction(opener))
	m.state.Call(0, 0)
	library := m.state.GetGlobal(name).(*glua.LTable)
	library.ForEach(func(key, _ glua.LValue) {
		if len(names) > 0 && !slices.Contains(names, key.String()) {
			library.RawSet(key, glua.LNil)
		}
	})
	return library
}

func nothing(*glua.LState) int { return 0 }

// before makes a library's function start with a step, which sees and may change the arguments.
func before(library *glua.LTable, name string, step func(*glua.LState)) {
	f := library.RawGetString(name).(*glua.LFunction)
	original := f.GFunction
	f.GFunction = func(l *glua.LState) int {
		step(l)
		return original(l)
	}
}

// payForResults makes functions pay for what they return. That will do where it cannot be much larger than the arguments.
func (m *machine) payForResults(library *glua.LTable, names ...string) {
	for _, name := range names {
		f := library.RawGetString(name).(*glua.LFunction)
		original := f.GFunction
		f.GFunction = func(l *glua.LState) int {
			results := original(l)
			for i := range results {
				m.pay(l, lengthOf(l.Get(-1-i)))
			}
			return results
		}
	}
}

func (m *machine) openBase() {
	base := m.open("_G", glua.OpenBase,
		"_G", "_VERSION", "assert", "error", "getfenv", "getmetatable", "ipairs", "module", "next", "package", "pairs", "pcall", "rawequal",
		"rawget", "rawset", "require", "select", "setfenv", "setmetatable", "tonumber", "tostring", "type", "unpack", "xpcall")
	m.state.SetFuncs(base, map[string]glua.LGFunction{"print": nothing, "collectgarbage": nothing, "loadstring": m.loadString})
	before(base, "rawset", func(l *glua.LState) { m.payForEntry(l, l.CheckTable(1), l.Get(2)) })
	m.payForResults(base, "unpack", "pcall", "xpcall")
}

func (m *machine) loadString(l *glua.LState) int {
	source := l.CheckString(1)
	m.pay(l, tablePrice+float64(len(source))*functionPrice)
	code, err := compile(source)
	if err != nil {
		l.Push(glua.LNil)
		l.Push(glua.LString(err.Error()))
		return 2
	}
	l.Push(m.instantiate(l, code))
	return 1
}

func (m *machine) openTable() {
	table := m.open("table", glua.OpenTable)
	before(table, "insert", func(l *glua.LState) {
		position := glua.LNil
		if l.GetTop() > 2 {
			position = glua.LNumber(l.CheckInt(2))
		}
		m.payForEntry(l, l.CheckTable(1), position)
	})
	before(table, "concat", func(l *glua.LState) {
		list, separator := l.CheckTable(1), lengthOf(l.Get(2))
		for i, last := max(l.OptInt(3, 1), 1), min(l.OptInt(4, list.Len()), list.Len()); i <= last; i++ {
			m.pay(l, lengthOf(list.RawGetInt(i))+separator)
		}
	})
}

// openOS opens the functions on time, and makes them take the run's for the present.
func (m *machine) openOS() {
	os := m.open("os", glua.OpenOs, "time", "date", "difftime")
	now := func() glua.LValue {
		m.readClock = true
		return glua.LNumber(m.now.Unix())
	}
	ofDate := os.RawGetString("time").(*glua.LFunction).GFunction
	os.RawSetString("time", m.state.NewFunction(func(l *glua.LState) int {
		if l.Get(1) != glua.LNil {
			return ofDate(l)
		}
		l.Push(now())
		return 1
	}))
	before(os, "date", func(l *glua.LState) {
		format, when := l.OptString(1, "%c"), l.Get(2)
		if when == glua.LNil {
			when = now()
		}
		m.pay(l, tablePrice+10*float64(len(format)))
		l.SetTop(0)
		l.Push(glua.LString(format))
		l.Push(when)
	})
}

var digits = regexp.MustCompile(`%[^a-zA-Z%]*?(\d+)(?:\.(\d+))?`)

func (m *machine) openString() {
	text := m.open("string", glua.OpenString)
	before(text, "rep", func(l *glua.LState) { m.pay(l, float64(len(l.CheckString(1)))*float64(l.CheckInt(2))) })
	before(text, "format", func(l *glua.LState) {
		format, most := l.CheckString(1), 0.0
		for i := 2; i <= l.GetTop(); i++ {
			most = max(most, lengthOf(l.Get(i)))
		}
		most *= float64(strings.Count(format, "%"))
		m.afford(l, most)
		for _, match := range digits.FindAllStringSubmatch(format, -1) {
			width, _ := strconv.ParseFloat(match[1], 64)
			precision, _ := strconv.ParseFloat(match[2], 64)
			most += width + precision
		}
		m.afford(l, most)
	})
	// Both list all matches before they use the first, and there may be one for each byte.
	before(text, "gmatch", func(l *glua.LState) { m.afford(l, lengthOf(l.Get(1))*entryPrice/2); m.pay(l, lengthOf(l.Get(1))) })
	before(text, "gsub", func(l *glua.LState) {
		matches := lengthOf(l.Get(1)) + 1
		m.afford(l, matches*entryPrice/2)
		switch replacement := l.Get(3).(type) {
		case glua.LString:
			m.afford(l, matches*lengthOf(replacement))
		case *glua.LTable, *glua.LFunction:
			l.Replace(3, l.NewFunction(m.paidReplacement(replacement)))
		}
	})
	m.payForResults(text, "byte", "char", "format", "gsub", "lower", "reverse", "upper")
}

// paidReplacement stands in for the table or function that gives gsub its replacements.
func (m *machine) paidReplacement(source glua.LValue) glua.LGFunction {
	return func(l *glua.LState) int {
		if source.Type() == glua.LTTable {
			l.Push(l.GetTable(source, l.Get(1)))
		} else {
			l.Insert(source, 1)
			l.Call(l.GetTop()-1, 1)
		}
		m.pay(l, lengthOf(l.Get(-1)))
		return 1
	}
}
