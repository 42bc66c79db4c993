// Added to each Go package that a proof edits. It switches a function's break on while the test that it is meant
// for runs. The imports are renamed, as the package may declare any plain name itself.
package PACKAGE_NAME

import (
	verdictJSON "encoding/json"
	verdictErrors "errors"
	verdictOS "os"
	verdictReflect "reflect"
	verdictRuntime "runtime"
	verdictStrconv "strconv"
	verdictStrings "strings"
	verdictSync "sync"
	verdictUnsafe "unsafe"
)

type verdictCall struct {
	Test string
	ID   int
	What string
}

var (
	verdictLock   verdictSync.Mutex
	verdictPlan   map[string]map[int]string
	verdictLogged map[verdictCall]bool
	// Only the outermost call is broken: two wrong results could cancel each other out.
	verdictBusy map[verdictCall]bool
)

// verdictSwitch gives the break that is on for a function, in the field What.
func verdictSwitch(id int) verdictCall {
	verdictLock.Lock()
	defer verdictLock.Unlock()
	if verdictLogged == nil {
		verdictLogged, verdictBusy = map[verdictCall]bool{}, map[verdictCall]bool{}
		plan, _ := verdictOS.ReadFile("PROOF_FOLDER/plan.json")
		_ = verdictJSON.Unmarshal(plan, &verdictPlan)
	}
	for _, breaks := range verdictPlan {
		if breaks[id] != "" {
			test := verdictCurrentTest()
			if call := (verdictCall{test, id, verdictPlan[test][id]}); !verdictBusy[call] {
				return call
			}
			break
		}
	}
	return verdictCall{}
}

// orNow gives the break for a closure: that of the running test or, where none is known, that under which it was made.
func (made verdictCall) orNow(id int) verdictCall {
	if now := verdictSwitch(id); now.What != "" && now.Test != "" {
		return now
	}
	return made
}

func (call verdictCall) log(what string) { call.note(call.ID, what) }

func (call verdictCall) note(id interface{}, what string) {
	verdictLock.Lock()
	defer verdictLock.Unlock()
	if call.What = what; verdictLogged[call] {
		return
	}
	verdictLogged[call] = true
	line, _ := verdictJSON.Marshal(map[string]interface{}{"test": call.Test, "id": id, "what": what})
	if hits, err := verdictOS.OpenFile("PROOF_FOLDER/hits", verdictOS.O_WRONLY|verdictOS.O_APPEND, 0); err == nil {
		_, _ = hits.Write(append(line, '\n'))
		_ = hits.Close()
	}
}

// A server's goroutine has no test on its stack. It belongs to the test that is running, if only one is.
func verdictCurrentTest() string {
	if verdictPlan["*"] != nil {
		return "*"
	}
	callers, names := make([]uintptr, 256), ""
	frames := verdictRuntime.CallersFrames(callers[:verdictRuntime.Callers(0, callers)])
	for more := true; more; {
		var frame verdictRuntime.Frame
		frame, more = frames.Next()
		names += frame.Function + "("
	}
	if verdictStrings.Contains(names, "testing.tRunner(") {
		if test := verdictTestIn(names); test != "" {
			return test
		}
	}
	all, found := make([]byte, 4096*verdictRuntime.NumGoroutine()+1<<16), ""
	for _, stack := range verdictStrings.Split(string(all[:verdictRuntime.Stack(all, true)]), "\n\n") {
		if verdictStrings.Contains(stack, "testing.tRunner(") && !verdictStrings.Contains(stack, "testing.(*T).Parallel(") {
			if test := verdictTestIn(stack); found == "" {
				found = test
			} else if test != "" && test != found {
				return ""
			}
		}
	}
	return found
}

// A subtest's function is named after its test, as in "shop.TestTotal.func1".
func verdictTestIn(stack string) string {
	for _, part := range verdictStrings.FieldsFunc(stack, func(r rune) bool { return r == '.' || r == '(' }) {
		if verdictPlan[part] != nil {
			return part
		}
	}
	return ""
}

func verdictCondition(id int, index int, value bool) bool {
	call, name := verdictSwitch(id), "condition "+verdictStrconv.Itoa(index)
	if call.What == name || call.What == "watch" {
		call.log(name)
	}
	return value != (call.What == name)
}

func (call verdictCall) setBusy(isBusy bool) {
	verdictLock.Lock()
	defer verdictLock.Unlock()
	verdictBusy[call] = isBusy
}

func (call verdictCall) enter() {
	call.log("reached")
	if call.What == "throw" {
		panic("verdict made this function panic")
	}
}

// skips tells whether the function must return at once, and sets its results for that.
func (call verdictCall) skips(results ...interface{}) bool {
	call.enter()
	call.setBusy(call.What == "result")
	for _, result := range results {
		if value := verdictReflect.ValueOf(result).Elem(); call.What == "body" {
			value.Set(verdictDefault(value.Type()))
		}
	}
	return call.What == "body"
}

// Text is never emptied: joined into a path, it could name the root. A nil closure would only crash its caller.
func verdictDefault(own verdictReflect.Type) verdictReflect.Value {
	switch own.Kind() {
	case verdictReflect.String:
		return verdictReflect.ValueOf("broken").Convert(own)
	case verdictReflect.Func:
		return verdictReflect.MakeFunc(own, func([]verdictReflect.Value) (results []verdictReflect.Value) {
			for index := 0; index < own.NumOut(); index++ {
				results = append(results, verdictDefault(own.Out(index)))
			}
			return results
		})
	}
	return verdictReflect.Zero(own)
}

// leave notes what the function gave, and breaks its results. A nil error stays.
func (call verdictCall) leave(results ...interface{}) {
	what := "nothing"
	for _, result := range results {
		value := verdictReflect.ValueOf(result).Elem()
		if err, isError := result.(*error); isError {
			if *err != nil {
				what = "threw"
				if call.What == "result" {
					*err = verdictErrors.New("verdict returned another")
				}
			}
			continue
		}
		if what == "nothing" {
			what = "value"
		}
		if call.What == "result" {
			verdictMiss(value, 0)
		} else if call.What == "nothing" {
			value.Set(verdictEmptied(value))
		}
	}
	call.log(what)
	call.setBusy(false)
}

// A closure still runs, and gives nothing. Were it nil, its caller's panic would end the run for all later tests.
func verdictEmptied(value verdictReflect.Value) verdictReflect.Value {
	if value.Kind() == verdictReflect.String {
		return value
	}
	if value.Kind() == verdictReflect.Func && !value.IsNil() {
		return verdictWrapped(value, verdictEmptied)
	}
	return verdictReflect.Zero(value.Type())
}

// verdictWrapped gives a closure that calls this one, and changes each of its results.
func verdictWrapped(closure verdictReflect.Value, change func(verdictReflect.Value) verdictReflect.Value) verdictReflect.Value {
	call := verdictReflect.ValueOf(closure.Interface()).Call
	if closure.Type().IsVariadic() {
		call = verdictReflect.ValueOf(closure.Interface()).CallSlice
	}
	return verdictReflect.MakeFunc(closure.Type(), func(args []verdictReflect.Value) (results []verdictReflect.Value) {
		for _, result := range call(args) {
			results = append(results, change(result))
		}
		return results
	})
}

func verdictMissed(value verdictReflect.Value, depth int) verdictReflect.Value {
	other := verdictReflect.New(value.Type()).Elem()
	other.Set(value)
	verdictMiss(other, depth+1)
	return other
}

// verdictMiss makes a value a near miss: every part of it is slightly wrong. What it points to is copied first.
func verdictMiss(value verdictReflect.Value, depth int) {
	kind, own := value.Kind(), value.Type()
	switch {
	case kind == verdictReflect.String:
		value.SetString(verdictStrings.Map(func(r rune) rune {
			if r >= 'a' && r < 'z' || r >= 'A' && r < 'Z' || r >= '0' && r < '9' {
				return r + 1
			}
			return r
		}, value.String()) + "x")
	case kind == verdictReflect.Bool:
		value.SetBool(!value.Bool())
	case kind >= verdictReflect.Int && kind <= verdictReflect.Int64:
		value.SetInt(value.Int() + 1)
	case kind >= verdictReflect.Uint && kind <= verdictReflect.Uint64:
		value.SetUint(value.Uint() + 1)
	case kind == verdictReflect.Float32 || kind == verdictReflect.Float64:
		value.SetFloat(value.Float() + 1)
	case depth > 4:
	case kind == verdictReflect.Struct && !verdictStrings.HasPrefix(own.PkgPath(), "sync"):
		for index := 0; index < value.NumField(); index++ {
			part := value.Field(index)
			// This reaches unexported fields too. Behind a pointer among them may lie the state of another package.
			if own.Field(index).PkgPath == "" || part.Kind() != verdictReflect.Ptr && part.Kind() != verdictReflect.Interface {
				verdictMiss(verdictReflect.NewAt(part.Type(), verdictUnsafe.Pointer(part.UnsafeAddr())).Elem(), depth+1)
			}
		}
	case kind == verdictReflect.Array || kind == verdictReflect.Slice:
		if kind == verdictReflect.Slice {
			longer := verdictReflect.MakeSlice(own, value.Len()+1, value.Len()+1)
			verdictReflect.Copy(longer, value)
			value.Set(longer)
		}
		for index := 0; index < value.Len(); index++ {
			verdictMiss(value.Index(index), depth+1)
		}
	case value.IsZero():
		if kind == verdictReflect.Ptr && depth == 0 {
			value.Set(verdictReflect.New(own.Elem()))
		}
	case kind == verdictReflect.Ptr:
		value.Set(verdictMissed(value.Elem(), depth).Addr())
	case kind == verdictReflect.Interface:
		value.Set(verdictMissed(value.Elem(), depth))
	case kind == verdictReflect.Map:
		other := verdictReflect.MakeMap(own)
		for _, key := range value.MapKeys() {
			other.SetMapIndex(key, verdictMissed(value.MapIndex(key), depth))
		}
		value.Set(other)
	case kind == verdictReflect.Chan && own.ChanDir() != verdictReflect.SendDir && depth == 0:
		from := verdictReflect.ValueOf(value.Interface())
		to := verdictReflect.MakeChan(verdictReflect.ChanOf(verdictReflect.BothDir, own.Elem()), value.Cap())
		go func() {
			for item, isOpen := from.Recv(); isOpen; item, isOpen = from.Recv() {
				to.Send(verdictMissed(item, depth))
			}
			to.Close()
		}()
		value.Set(to.Convert(own))
	case kind == verdictReflect.Func && own.NumOut() == 0:
		// A closure with no result, such as a handler or an iterator, does nothing.
		value.Set(verdictDefault(own))
	case kind == verdictReflect.Func:
		value.Set(verdictWrapped(value, func(result verdictReflect.Value) verdictReflect.Value { return verdictMissed(result, depth) }))
	}
}
