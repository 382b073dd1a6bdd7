// Package fetch downloads files over HTTP. It retries what may pass, waits as long as a
// server asks, resumes a download that was cut short, and sends a token to one origin only.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/evoke-nlp/evoke/core"
)

const (
	retries        = 3
	defaultTimeout = time.Minute
	maxRedirects   = 10
	// longestWait is the most that a server may ask a client to wait before it asks again.
	longestWait = 10 * time.Minute
)

// firstPause is the wait before the first retry. Each later one is twice as long.
var firstPause = time.Second

// A Client makes requests. The zero value is ready to use, and sends no token.
type Client struct {
	// Token is a bearer token. It is sent only to the scheme, host and port of TokenOrigin,
	// wherever a request is redirected.
	Token       string
	TokenOrigin *url.URL
	// Timeout is how long a server may stay silent; 0 means a minute.
	Timeout time.Duration
}

// A StatusError is an answer that retrying did not change, or would not.
type StatusError struct {
	Host, Status string
	Code         int
	Header       http.Header
}

func (e *StatusError) Error() string { return fmt.Sprintf("%s answers %q", e.Host, e.Status) }

func statusError(response *http.Response) *StatusError {
	return &StatusError{
		Host:   response.Request.URL.Host,
		Status: response.Status,
		Code:   response.StatusCode,
		Header: response.Header,
	}
}

// Head asks about a URL, and follows redirects until one comes whose header is enough. The
// answer's body is closed. A status of 400 or more is a [*StatusError].
func (c *Client) Head(ctx context.Context, address string, enough func(http.Header) bool) (*http.Response, error) {
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodHead, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := c.do(request, enough)
	if err != nil {
		return nil, err
	}
	return response, response.Body.Close()
}

// do sends a request, with retries. If enough is nil, it follows every redirect.
func (c *Client) do(request *retryablehttp.Request, enough func(http.Header) bool) (*http.Response, error) {
	ctx := request.Context()
	request.Header.Set("User-Agent", "evoke")
	request.Header.Set("Accept-Encoding", "identity") // so that lengths and ranges count the file's own bytes

	client := retryablehttp.NewClient()
	client.Logger = nil
	client.RetryMax = retries
	client.RetryWaitMin = firstPause
	client.CheckRetry = shouldRetry
	client.ErrorHandler = retryablehttp.PassthroughErrorHandler
	client.Backoff = func(least, most time.Duration, attempt int, response *http.Response) time.Duration {
		wait := requestedWait(response)
		if wait == 0 {
			return retryablehttp.DefaultBackoff(least, most, attempt, nil)
		}
		core.Say(ctx, "%v; waiting %v, as it asks", statusError(response), wait.Round(time.Second))
		return wait
	}

	transport := client.HTTPClient.Transport.(*http.Transport)
	transport.ResponseHeaderTimeout = c.timeout()
	transport.DisableKeepAlives = true // the client lasts for one request
	client.HTTPClient.Transport = authorizer{c, transport}
	client.HTTPClient.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if enough != nil && enough(next.Response.Header) {
			return http.ErrUseLastResponse
		}
		if len(via) >= maxRedirects {
			return fmt.Errorf("stopped after %d redirects", maxRedirects)
		}
		return nil
	}

	response, err := client.Do(request)
	if err == nil && response.StatusCode >= http.StatusBadRequest {
		err = statusError(response)
	}
	if err == nil {
		return response, nil
	}
	if response != nil {
		_ = response.Body.Close() // of which nothing was read
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, failed.Err // without the URL, whose query may be a signature
	}
	return nil, err
}

func (c *Client) timeout() time.Duration { return cmp.Or(c.Timeout, defaultTimeout) }

func shouldRetry(ctx context.Context, response *http.Response, err error) (bool, error) {
	if wait := requestedWait(response); wait > longestWait {
		return false, fmt.Errorf("%w, and asks to wait %v; try again then",
			statusError(response), wait.Round(time.Second))
	}
	if err == nil && response.StatusCode == http.StatusRequestTimeout {
		return true, nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, response, err)
}

// rateLimitReset finds the seconds until a quota is renewed, in a header such as
// RateLimit: "resolvers";r=0;t=55.
var rateLimitReset = regexp.MustCompile(`;\s*t=(\d{1,9})`)

// requestedWait returns how long a busy server asks its client to wait, or 0.
func requestedWait(response *http.Response) time.Duration {
	if response == nil {
		return 0
	}
	wait := retryablehttp.DefaultBackoff(0, 0, 0, response) // with no bounds, only Retry-After counts
	reset := rateLimitReset.FindStringSubmatch(response.Header.Get("RateLimit"))
	if wait == 0 && reset != nil && response.StatusCode == http.StatusTooManyRequests {
		seconds, _ := strconv.Atoi(reset[1]) // digits
		return time.Duration(seconds) * time.Second
	}
	return wait
}

// An authorizer adds the token to each request that goes to the token's origin. It sits below
// net/http's redirects, which would pass a token on to other ports, schemes and subdomains.
type authorizer struct {
	client *Client
	next   http.RoundTripper
}

func (a authorizer) RoundTrip(request *http.Request) (*http.Response, error) {
	if a.client.Token != "" && origin(request.URL) == origin(a.client.TokenOrigin) {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+a.client.Token)
	}
	return a.next.RoundTrip(request)
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func origin(u *url.URL) string {
	return u.Scheme + "://" + strings.ToLower(u.Hostname()) + ":" + cmp.Or(u.Port(), defaultPorts[u.Scheme])
}
