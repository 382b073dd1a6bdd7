// Package torch binds libtorch, without cgo. [Call] reaches any operator by name, and
// autograd works as in PyTorch, so a model is only its forward pass.
//
// Call [Load] once. After that, tensors are made and used only inside [Do], which
// frees them when it returns: Go's collector cannot see their memory. Functions of
// this package report failure by a panic, which Do turns into an error.
package torch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/torch/internal/bridge"
	"github.com/evoke-nlp/evoke/sdk/torch/internal/libtorch"
)

// Info describes the libtorch in use.
type Info struct {
	Version, Folder string
	Threads, GPUs   int

	installation *libtorch.Installation
	whyNoGPU     string // "" unless GPUs is 0 and one seems to be there
	say          func(notice string)
}

func (i Info) String() string {
	return fmt.Sprintf("libtorch %s in %s: %d thread(s), %d GPU(s)", i.Version, i.Folder, i.Threads, i.GPUs)
}

var (
	loading sync.Mutex
	loaded  atomic.Pointer[Info]
	native  *bridge.Bridge
	// work goes to the one thread that uses libtorch. Grad mode and OpenMP's team of
	// threads both belong to a thread, and the generator of random numbers is shared.
	work = make(chan func())
	// scoped holds the handles made since Do began. Only that thread touches it.
	scoped []int64
)

// Load makes libtorch ready. It takes the one that EVOKE_LIBTORCH names, or else
// installs one in the user's cache, and tells with core.Say what it is doing. Later
// calls return at once.
func Load(ctx context.Context) (Info, error) {
	loading.Lock()
	defer loading.Unlock()
	if loaded.Load() == nil {
		info, err := start(ctx)
		if err != nil {
			return Info{}, err
		}
		loaded.Store(&info)
	}
	info := *loaded.Load()
	info.say = func(notice string) { core.Say(ctx, "%s", notice) }
	return info, nil
}

// start loads libtorch, on a thread that then serves [Do].
func start(ctx context.Context) (Info, error) {
	lib, err := libtorch.Find(ctx, func() error { // better to fail before a long download
		_, err := bridge.Compiler()
		return err
	})
	if err != nil {
		return Info{}, err
	}
	info := Info{Version: lib.Version, Folder: lib.Root, installation: lib}
	started := make(chan error)
	go func() {
		runtime.LockOSThread()
		err := protect(func() {
			opened, err := bridge.Open(ctx, lib)
			Fail(err)
			native = opened
			check("start", native.Start(int64(runtime.GOMAXPROCS(0))))
			info.Threads = CallInts("evoke::threads")[0]
			info.GPUs = CallInts("evoke::gpus")[0]
		})
		started <- err
		if err != nil {
			return
		}
		for job := range work {
			job()
		}
	}()
	if err := <-started; err != nil {
		return Info{}, err
	}
	if info.GPUs == 0 {
		info.whyNoGPU = readGPUSigns(lib).whyNoGPU()
	}
	return info, nil
}

// Do runs f where tensors can be used, and then frees those that f made and did not
// [Tensor.Keep]. Calls from several goroutines take turns, so f must not call Do:
// use [Scope].
func Do(f func()) error {
	if loaded.Load() == nil {
		return errors.New("torch.Do before torch.Load")
	}
	done := make(chan error)
	work <- func() {
		done <- protect(func() {
			defer freeFrom(0)
			f()
		})
	}
	return <-done
}

// A failure is what this package panics with.
type failure struct{ error }

// Fail ends the current [Do] with an error, unless it is nil.
func Fail(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func check(what, message string) {
	if strings.Contains(message, "out of memory") || strings.Contains(message, "can't allocate memory") {
		first, _, _ := strings.Cut(message, ". ")
		Fail(fmt.Errorf("the memory ran out (%s); in training, raise training.accumulate, "+
			"which splits each step and leaves its result the same; or use a smaller encoder or window", first))
	}
	if message != "" {
		Fail(fmt.Errorf("%s: %s", what, message))
	}
}

func protect(f func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.error
		default:
			err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
		}
	}()
	f()
	return nil
}

// Scope frees the tensors that f makes, except the one that it returns.
func Scope(f func() Tensor) Tensor {
	mark := len(scoped)
	result := f().Keep()
	freeFrom(mark)
	scoped = append(scoped, result.handle)
	return result
}

func freeFrom(mark int) {
	if handles := scoped[mark:]; len(handles) > 0 {
		scoped = scoped[:mark]
		check("free", native.Free(&handles[0], int64(len(handles))))
	}
}

// threads is how many libtorch is using. Only its own thread touches it.
var threads int

// UseAllThreads sets how many threads libtorch uses from now on: all, or only a quarter of them.
func UseAllThreads(all bool) {
	want := loaded.Load().Threads
	threads = cmp.Or(threads, want)
	if !all {
		want = max(1, want/4)
	}
	if threads != want {
		threads = want
		CallAll("evoke::set_threads", want)
	}
}

// LiveTensors returns how many tensors are held, for finding leaks.
func LiveTensors() int { return CallInts("evoke::live")[0] }

// Recording runs f with autograd on or off. It is on when [Do] begins.
func Recording(on bool, f func()) {
	set := func(on bool) {
		recording = on
		CallInts("evoke::grad_mode", on)
	}
	defer set(recording)
	set(on)
	f()
}

// recording is autograd's mode. Only libtorch's thread touches it.
var recording = true

// Grad returns the gradients, with respect to the inputs, of the sum of the outputs'
// elements, each times its like in weights. An input that was not used gets zeros.
func Grad(outputs, weights, inputs []Tensor) []Tensor {
	return CallAll("evoke::grad", outputs, weights, inputs)
}
