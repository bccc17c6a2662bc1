package grade

import (
	"embed"
	"io/fs"
	"strings"
)

// kits holds, by language, what a workspace needs besides its exercises. go.mod
// is stored as go.mod.txt, since go:embed leaves out a folder that is a module.
//
//go:embed all:_kit
var kits embed.FS

// Kit returns the module files and the request loop for a language, by their
// path in a workspace. It is empty for a language that has no kit.
func Kit(language string) map[string][]byte {
	files, root := map[string][]byte{}, "_kit/"+language
	_ = fs.WalkDir(kits, root, func(name string, _ fs.DirEntry, _ error) error {
		if content, err := kits.ReadFile(name); err == nil {
			files[strings.TrimSuffix(strings.TrimPrefix(name, root+"/"), ".txt")] = content
		}
		return nil
	})
	return files
}
