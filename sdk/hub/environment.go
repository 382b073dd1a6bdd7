package hub

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/evoke-nlp/evoke/internal/fetch"
	"github.com/evoke-nlp/evoke/sdk/cache"
)

// The variables here mean what they do in huggingface_hub.

func home() string {
	user, _ := os.UserHomeDir() // without one, the cache is under the working folder
	caches := cmp.Or(cache.EnvPath("XDG_CACHE_HOME"), filepath.Join(user, ".cache"))
	return cmp.Or(cache.EnvPath("HF_HOME"), filepath.Join(caches, "huggingface"))
}

func cacheRoot() string {
	return cmp.Or(cache.EnvPath("HF_HUB_CACHE"), cache.EnvPath("HUGGINGFACE_HUB_CACHE"), filepath.Join(home(), "hub"))
}

func isSet(variable string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(os.Getenv(variable)))
}

// offlineVariable returns the name of the variable that forbids downloads, or "".
func offlineVariable() string {
	variable := "HF_HUB_OFFLINE"
	if os.Getenv(variable) == "" {
		variable = "TRANSFORMERS_OFFLINE"
	}
	if !isSet(variable) {
		return ""
	}
	return variable
}

func token() string {
	if isSet("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
		return ""
	}
	path := cmp.Or(cache.EnvPath("HF_TOKEN_PATH"), filepath.Join(home(), "token"))
	stored, _ := os.ReadFile(path) // there after "hf auth login"
	return strings.TrimSpace(cmp.Or(os.Getenv("HF_TOKEN"), string(stored)))
}

// connect returns the hub's address, and a client for it.
func connect() (endpoint string, client *fetch.Client, err error) {
	endpoint = strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	origin, err := url.Parse(endpoint)
	if err != nil || origin.Host == "" {
		return "", nil, fmt.Errorf("HF_ENDPOINT is %q, which is not a URL such as https://huggingface.co", endpoint)
	}
	client = &fetch.Client{Token: token(), TokenOrigin: origin}
	if seconds, err := strconv.Atoi(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT")); err == nil && seconds > 0 {
		client.Timeout = time.Duration(seconds) * time.Second
	}
	return endpoint, client, nil
}
