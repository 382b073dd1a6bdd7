package core

import (
	"context"
	"fmt"
	"time"
)

type listenerKey struct{}

// WithListener returns a context in which [Say] calls listen, possibly from several
// goroutines at once.
func WithListener(ctx context.Context, listen func(notice string)) context.Context {
	return context.WithValue(ctx, listenerKey{}, listen)
}

// Say tells the user one line about what is going on. It reaches them from a plugin
// process too, during Prepare, Fit and Load. With no listener it does nothing.
func Say(ctx context.Context, format string, args ...any) {
	if listen, ok := ctx.Value(listenerKey{}).(func(string)); ok {
		listen(fmt.Sprintf(format, args...))
	}
}

type pulseKey struct{}

// WithPulse returns a context in which [Waiting] calls pulse.
func WithPulse(ctx context.Context, pulse func()) context.Context {
	return context.WithValue(ctx, pulseKey{}, pulse)
}

// Waiting tells the host, until done is called, that the component has not hung although
// it does nothing: it waits for something slow, such as a download. It works where [Say] does.
func Waiting(ctx context.Context) (done func()) {
	pulse, ok := ctx.Value(pulseKey{}).(func())
	if !ok {
		return func() {}
	}
	stop := make(chan struct{})
	go func() {
		for {
			select {
			case <-stop:
				return
			case <-time.After(200 * time.Millisecond):
				pulse()
			}
		}
	}()
	return func() { stop <- struct{}{} }
}
