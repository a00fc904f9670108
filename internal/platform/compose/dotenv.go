package compose

import (
	"bytes"
	"errors"
	"maps"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/compose-spec/compose-go/v2/dotenv"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

const (
	dotenvName          = ".env"
	projectNameVariable = "COMPOSE_PROJECT_NAME"
	maxDotenv           = 1 << 20 // bytes
)

// readDotenv adds what current Compose knows without being told: the .env beside
// the first file, and the project's name.
func (r *reader) readDotenv() {
	name := resolve(r.dir(), dotenvName)
	if r.dialect == swarm && r.Dialect == "" && exists(r.Input, name) {
		r.rivalVars = withDotenv(quietly(r.Input), r.vars, map[string]bool{}, name)
	}
	if r.dialect != current {
		return
	}
	if exists(r.Input, name) {
		if r.mayBe(swarm) && r.deploy {
			r.rivalVars = r.vars
		}
		r.vars = withDotenv(r.Input, r.vars, r.used, name)
	}
	if _, isSet := r.vars.values[projectNameVariable]; !isSet {
		r.vars.values[projectNameVariable] = r.stackName
		if name := r.sources[0].Root().Get("name"); name.IsScalar() {
			r.vars.values[projectNameVariable] = r.expandWith(r.vars, name.Text())
		}
	}
}

// dir is the project's folder.
func (from *origin) dir() string { return path.Dir(from.sources[0].Name) }

func exists(in *platform.Input, name string) bool {
	_, err := in.ReadFile(name, 0)
	return err == nil || errors.Is(err, platform.ErrTooLarge)
}

// withDotenv gives variables with those of some files, and notes the ones that they
// use. A later file wins over an earlier one, and what was set already wins over all.
func withDotenv(in *platform.Input, outer *variables, used map[string]bool, files ...string) *variables {
	added := &variables{values: map[string]string{}, files: map[string]string{}, lacks: map[string]string{}}
	lookUp := func(name string) (string, bool) {
		used[name] = true
		if text, isSet := outer.values[name]; isSet {
			return text, true
		}
		text, isSet := added.values[name]
		return text, isSet
	}
	for _, file := range files {
		values, lacks := parseDotenv(in, file, lookUp)
		for name, text := range values {
			if _, isSet := outer.values[name]; !isSet {
				added.values[name], added.files[name], added.lacks[name] = text, file, lacks[name]
			}
		}
	}
	if len(added.values) == 0 {
		return outer
	}
	maps.Copy(added.values, outer.values)
	maps.Copy(added.files, outer.files)
	maps.Copy(added.lacks, outer.lacks)
	return added
}

var (
	dotenvLine      = regexp.MustCompile(`^line (\d+):`)
	dotenvKey       = regexp.MustCompile(`^\s*(?:export\s+)?(\w+)\s*[=:]\s*(')?`)
	dotenvReference = regexp.MustCompile(`\\\$|\$\$|\$\{?([a-zA-Z_]\w*)`)
)

// parseDotenv also gives, for each value that needs one, a variable that is not set.
func parseDotenv(in *platform.Input, file string, lookUp dotenv.LookupFn) (values, lacks map[string]string) {
	at := model.Position{File: file}
	data, err := in.ReadFile(file, maxDotenv)
	survey := surveyDotenv(string(data), lookUp)
	if errors.Is(err, platform.ErrTooLarge) || survey.total > maxExpansion {
		in.Diags.Errorf(at, limit.Code, "an .env file may hold %d MiB, and its variables may add %d MiB", maxDotenv>>20, maxExpansion>>20)
		return nil, nil
	} else if err != nil {
		in.Diags.Errorf(at, "missing-file", "cannot read this file of variables: %v", err)
		return nil, nil
	}
	values, err = dotenv.ParseWithLookup(bytes.NewReader(data), func(name string) (string, bool) {
		text, isSet := lookUp(name)
		// The library would log each variable that it finds unset.
		return text, isSet || survey.unset[name] && survey.sizes[name] == 0
	})
	if err != nil {
		// The library's message quotes the line, which may hold a secret.
		if match := dotenvLine.FindStringSubmatch(err.Error()); match != nil {
			line, _ := strconv.Atoi(match[1])
			at.Line = min(line, bytes.Count(bytes.TrimRight(data, "\r\n"), []byte("\n"))+1)
		}
		in.Diags.Errorf(at, "syntax", "Compose cannot read this file: each line must be NAME=VALUE in UTF-8, with its quotes and braces closed and any ${NAME:?} set")
	}
	return values, survey.lacks
}

// dotenvSurvey is what the references in an .env file come to.
type dotenvSurvey struct {
	// sizes bounds each value's, where a line may double the last.
	sizes map[string]int
	total int
	// unset are the variables, such as HOME, that have no value and no default.
	unset map[string]bool
	lacks map[string]string
}

func surveyDotenv(text string, lookUp dotenv.LookupFn) dotenvSurvey {
	s, key := dotenvSurvey{sizes: map[string]int{}, unset: map[string]bool{}, lacks: map[string]string{}}, ""
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		size, match := len(line), dotenvKey.FindStringSubmatch(line)
		if match != nil {
			key = match[1]
		}
		if match != nil && match[2] != "" || strings.HasPrefix(strings.TrimSpace(line), "#") {
			line = "" // as it stands
		}
		for _, at := range dotenvReference.FindAllStringSubmatchIndex(line, -1) {
			if at[2] < 0 {
				continue
			}
			name, hasDefault := line[at[2]:at[3]], line[at[0]+1] == '{' && !strings.HasPrefix(line[at[3]:], "}")
			outer, isSet := lookUp(name)
			if size += len(outer) + s.sizes[name]; !isSet && s.sizes[name] == 0 && !hasDefault {
				s.unset[name], s.lacks[key] = true, name
			} else if !isSet && s.lacks[name] != "" {
				s.lacks[key] = s.lacks[name]
			}
		}
		s.sizes[key] += size
		if s.total += size; s.total > maxExpansion {
			break
		}
	}
	return s
}
