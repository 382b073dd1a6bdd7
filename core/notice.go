package core

import (
	"context"
	"fmt"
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
