package command

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// Config is the file that logins are kept in. It has the form of Argo CD's, so either program can read the other's.
type Config struct {
	Current  string    `json:"current-context"`
	Contexts []Context `json:"contexts"`
	Servers  []Server  `json:"servers"`
	Users    []User    `json:"users"`
	Prompts  bool      `json:"prompts-enabled"`

	path string
}

// Context pairs a server with a user, by their names.
type Context struct {
	Name   string `json:"name"`
	Server string `json:"server"`
	User   string `json:"user"`
}

// Server says how a server is reached. Its certificates and key are PEM in base64.
type Server struct {
	// Address is HOST or HOST:PORT.
	Address    string `json:"server"`
	Insecure   bool   `json:"insecure,omitempty"`
	Plaintext  bool   `json:"plain-text,omitempty"`
	GRPCWeb    bool   `json:"grpc-web,omitempty"`
	RootPath   string `json:"grpc-web-root-path"`
	CA         []byte `json:"certificate-authority-data,omitempty"`
	ClientCert []byte `json:"client-certificate-data,omitempty"`
	ClientKey  []byte `json:"client-certificate-key-data,omitempty"`
	// Core stands for no server: commands use the kubeconfig.
	Core bool `json:"core,omitempty"`
	// Pod is set for a server that is reached by --port-forward.
	Pod *Pod `json:"pod,omitempty"`
}

// User holds the tokens of a login.
type User struct {
	Name         string `json:"name"`
	Token        string `json:"auth-token,omitempty"`
	RefreshToken string `json:"refresh-token,omitempty"`
}

// readConfig returns an empty Config for a file that does not exist.
func readConfig(path string) (*Config, error) {
	if path == "" {
		home, err := os.UserHomeDir()
		if err != nil && os.Getenv("XDG_CONFIG_HOME") == "" {
			return &Config{}, nil
		}
		path = filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "moor", "config")
	}
	config := &Config{path: path}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return config, nil
	} else if err != nil {
		return nil, err
	}
	// The parser's message could quote a token.
	if yaml.Unmarshal(data, config) != nil {
		return nil, fmt.Errorf("%s is not a valid file of logins; mend it, or remove it and run 'moor login'", path)
	}
	return config, nil
}

// Save replaces the file in one step. Only its owner can read it.
func (c *Config) Save() error {
	if c.path == "" {
		return errors.New("there is no home folder to keep the login in; name a file with --config")
	}
	data, err := yaml.Marshal(c)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(c.path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(c.path), ".config-")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), c.path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}

func find[T any](list []T, is func(T) bool) *T {
	if i := slices.IndexFunc(list, is); i >= 0 {
		return &list[i]
	}
	return nil
}

// names lists the contexts, after the current one.
func (c *Config) names() []string {
	names := []string{c.Current}
	for _, context := range c.Contexts {
		names = append(names, context.Name)
	}
	return names
}

// Login returns the server and the user of a context. A change to the user is part of the next Save.
func (c *Config) Login(name string) (*Server, *User, error) {
	context := find(c.Contexts, func(other Context) bool { return other.Name == name })
	if context == nil {
		var names []string
		for _, other := range c.Contexts {
			names = append(names, other.Name)
		}
		return nil, nil, fmt.Errorf("%s has no context %q, only: %s; 'moor login' makes one", c.path, name, cmp.Or(strings.Join(names, ", "), "none"))
	}
	server := find(c.Servers, func(s Server) bool { return s.Address == context.Server })
	user := find(c.Users, func(u User) bool { return u.Name == context.User })
	if server == nil || user == nil {
		return nil, nil, fmt.Errorf("%s: context %q lacks its server or its user; run 'moor login' again", c.path, name)
	}
	return server, user, nil
}

// Put adds or replaces a context, with a user of the same name, and makes it the current one.
func (c *Config) Put(name string, server Server, user User) {
	user.Name, c.Current = name, name
	c.Contexts = append(slices.DeleteFunc(c.Contexts, func(other Context) bool { return other.Name == name }), Context{name, server.Address, name})
	c.Servers = append(slices.DeleteFunc(c.Servers, func(s Server) bool { return s.Address == server.Address }), server)
	c.Users = append(slices.DeleteFunc(c.Users, func(u User) bool { return u.Name == name }), user)
}

// Remove drops a context, and the server and user that no other needs.
func (c *Config) Remove(name string) {
	c.Contexts = slices.DeleteFunc(c.Contexts, func(other Context) bool { return other.Name == name })
	c.Servers = slices.DeleteFunc(c.Servers, func(s Server) bool {
		return !slices.ContainsFunc(c.Contexts, func(other Context) bool { return other.Server == s.Address })
	})
	c.Users = slices.DeleteFunc(c.Users, func(u User) bool {
		return !slices.ContainsFunc(c.Contexts, func(other Context) bool { return other.User == u.Name })
	})
	if c.Current == name {
		c.Current = ""
	}
}
