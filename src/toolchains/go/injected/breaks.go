// Added to each Go package that a proof edits. It switches a function's break on while the test that it is meant
// for runs. The imports are renamed, as the package may declare any plain name itself.
package PACKAGE_NAME

import (
	verdictJSON "encoding/json"
	verdictErrors "errors"
	verdictOS "os"
	verdictReflect "reflect"
	verdictRuntime "runtime"
	verdictStrings "strings"
	verdictSync "sync"
)

var (
	verdictLock   verdictSync.Mutex
	verdictPlan   map[string]map[int]string
	verdictLogged map[[2]interface{}]bool
	// Only the outermost call is broken: two wrong results could cancel each other out.
	verdictBusy map[string]bool
)

func verdictBreak(id int) string {
	verdictLock.Lock()
	defer verdictLock.Unlock()
	if verdictLogged == nil {
		verdictLogged, verdictBusy = map[[2]interface{}]bool{}, map[string]bool{}
		plan, _ := verdictOS.ReadFile("PROOF_FOLDER/plan.json")
		_ = verdictJSON.Unmarshal(plan, &verdictPlan)
	}
	test := verdictCurrentTest()
	kind := verdictPlan[test][id]
	if kind == "" || verdictBusy[test] {
		return ""
	}
	verdictBusy[test] = kind == "result"
	if key := [2]interface{}{test, id}; !verdictLogged[key] {
		verdictLogged[key] = true
		verdictLog(test, id)
	}
	return kind
}

func verdictLog(test string, id int) {
	line, _ := verdictJSON.Marshal(map[string]interface{}{"test": test, "id": id})
	if hits, err := verdictOS.OpenFile("PROOF_FOLDER/hits", verdictOS.O_WRONLY|verdictOS.O_APPEND, 0); err == nil {
		_, _ = hits.Write(append(line, '\n'))
		_ = hits.Close()
	}
}

// A subtest's function is named after its test, as in "shop.TestTotal.func1".
func verdictCurrentTest() string {
	if verdictPlan["*"] != nil {
		return "*"
	}
	callers := make([]uintptr, 256)
	frames := verdictRuntime.CallersFrames(callers[:verdictRuntime.Callers(0, callers)])
	for more := true; more; {
		var frame verdictRuntime.Frame
		frame, more = frames.Next()
		for _, part := range verdictStrings.Split(frame.Function, ".") {
			if verdictPlan[part] != nil {
				return part
			}
		}
	}
	return ""
}

// verdictAlter gives each result another value. A nil error stays, unless it is all that the function returns.
func verdictAlter(results ...interface{}) {
	for _, result := range results {
		if err, isError := result.(*error); !isError || *err != nil || len(results) == 1 {
			verdictChange(verdictReflect.ValueOf(result).Elem())
		}
	}
	verdictLock.Lock()
	defer verdictLock.Unlock()
	verdictBusy[verdictCurrentTest()] = false
}

func verdictFail(results ...interface{}) {
	for _, result := range results {
		if err, isError := result.(*error); isError {
			*err = verdictErrors.New("verdict made this function fail")
			return
		}
	}
	panic("verdict made this function panic")
}

// Text is never emptied: joined into a path, it could name the root.
func verdictEmpty(results ...interface{}) {
	for _, result := range results {
		if value := verdictReflect.ValueOf(result).Elem(); value.Kind() == verdictReflect.String {
			value.SetString("broken")
		}
	}
}

func verdictChange(value verdictReflect.Value) {
	kind, broken := value.Kind(), verdictReflect.ValueOf(verdictErrors.New("broken"))
	switch {
	case kind == verdictReflect.String:
		value.SetString("broken")
	case kind == verdictReflect.Ptr:
		value.Set(verdictReflect.New(value.Type().Elem()))
	case kind == verdictReflect.Slice && value.Len() == 0:
		value.Set(verdictReflect.MakeSlice(value.Type(), 1, 1))
	case !value.IsZero():
		value.Set(verdictReflect.Zero(value.Type()))
	case kind == verdictReflect.Bool:
		value.SetBool(true)
	case kind >= verdictReflect.Int && kind <= verdictReflect.Float64:
		value.Set(verdictReflect.ValueOf(1).Convert(value.Type()))
	case broken.Type().AssignableTo(value.Type()):
		value.Set(broken)
	}
}
