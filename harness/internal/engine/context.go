package engine

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

const hostVariable = "DOCKER_HOST"

// chosenHost returns the engine that the docker command would use, and what names
// it. The address is empty where that command would try the usual socket.
func chosenHost() (address, namedBy string, err error) {
	if address := os.Getenv(hostVariable); address != "" {
		return address, hostVariable, nil
	}
	home, _ := os.UserHomeDir()
	dir := cmp.Or(os.Getenv("DOCKER_CONFIG"), filepath.Join(home, ".docker"))
	var config struct{ CurrentContext string }
	_ = readJSON(filepath.Join(dir, "config.json"), &config) // docker too goes on without it
	name := cmp.Or(os.Getenv("DOCKER_CONTEXT"), config.CurrentContext)
	if name == "" || name == "default" {
		return "", "", nil
	}
	namedBy = fmt.Sprintf("the Docker context %q", name)
	var meta struct {
		Endpoints struct{ Docker struct{ Host string } }
	}
	if err := readJSON(filepath.Join(dir, "contexts", "meta", fmt.Sprintf("%x", sha256.Sum256([]byte(name))), "meta.json"), &meta); err != nil {
		return "", "", fmt.Errorf("read %s: %w", namedBy, err)
	}
	return meta.Endpoints.Docker.Host, namedBy, nil
}

func readJSON(file string, into any) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return json.Unmarshal(content, into)
}
