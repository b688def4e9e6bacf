package git

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/toolbox/git/forge"
	"reins.dev/reins/internal/toolbox/git/render"
	"reins.dev/reins/internal/toolbox/gitops"
	"reins.dev/reins/internal/toolbox/tool"
)

// listing is a line of repositories in the ConfigMap reins-git.
type listing struct {
	address *url.URL
	forge   string
	// branch is for an object with no owner. Empty means the default branch.
	branch string
	// teamFolder holds the files that belong to the task's namespace alone. It may be empty.
	teamFolder string
}

func (l listing) String() string { return l.address.String() }

func lines(setting string) (found [][]string) {
	for line := range strings.Lines(tool.Setting(setting)) {
		if words := strings.Fields(line); len(words) > 0 && !strings.HasPrefix(words[0], "#") {
			found = append(found, words)
		}
	}
	return found
}

func listings() (all []listing, err error) {
	for _, words := range lines("GIT_REPOSITORIES") {
		l, err := parseListing(words)
		if err != nil {
			return nil, fmt.Errorf("an administrator must correct line %d of repositories in the ConfigMap reins-git: %w", len(all)+1, err)
		}
		all = append(all, l)
	}
	if len(all) == 0 {
		return nil, errors.New("no repository is allowed: an administrator must list them in repositories in the ConfigMap reins-git")
	}
	return all, nil
}

func parseListing(words []string) (l listing, err error) {
	l.address, err = url.Parse(strings.TrimRight(words[0], "/"))
	if err != nil || l.address.Scheme != "https" && l.address.Scheme != "http" || l.address.Path == "" || l.address.User != nil || l.address.RawQuery != "" {
		return l, errors.New("it must begin with an address such as https://HOST/OWNER/NAME.git, with no credentials")
	}
	l.forge = map[string]string{"github.com": "github", "gitlab.com": "gitlab"}[strings.ToLower(l.address.Host)]
	for _, word := range words[1:] {
		switch key, value, _ := strings.Cut(word, "="); {
		case strings.HasPrefix(word, "#"):
			return l, nil
		case key == "forge" && slices.Contains(forge.Kinds, value):
			l.forge = value
		case key == "branch" && value != "":
			l.branch = value
		case key == "teams" && slices.Contains(strings.Split(value, "/"), "{namespace}"):
			l.teamFolder = render.Clean(strings.ReplaceAll(value, "{namespace}", tool.Namespace()))
		default:
			return l, fmt.Errorf("%q is not one of forge=%s, branch=NAME and teams=FOLDER/{namespace}", mask.Line(word, 80), strings.Join(forge.Kinds, "|"))
		}
	}
	return l, nil
}

// listed returns the line for a repository, which may be named by its SSH address, or as OWNER/NAME. Only the line's own
// address is ever called. With no name, it returns the only line.
func listed(name string) (listing, error) {
	all, err := listings()
	if err != nil {
		return listing{}, err
	}
	name = strings.TrimRight(strings.TrimSpace(name), "/")
	var names []string
	var matches []listing
	for _, l := range all {
		if l.String() == name {
			return l, nil
		}
		key := gitops.RepositoryKey(l.String())
		if names = append(names, l.String()); name == "" || key == gitops.RepositoryKey(name) || strings.HasSuffix(key, "/"+strings.ToLower(name)) {
			matches = append(matches, l)
		}
	}
	if len(matches) == 1 {
		return matches[0], nil
	}
	err = fmt.Errorf("the repository %q is not one of those in the ConfigMap reins-git", mask.Line(name, 200))
	if tool.Shared() {
		return listing{}, err
	}
	return listing{}, fmt.Errorf("%w, which are %s", err, tool.Nearest(name, names, 8))
}

// credentials returns the user and token for a repository from the lines of the Secret, which are as in .git-credentials.
// Each names its own host, so whoever can edit the ConfigMap cannot have a token sent elsewhere.
func (l listing) credentials() (user, token string, err error) {
	for i, words := range lines("GIT_CREDENTIALS") {
		line, err := url.Parse(words[0])
		if err != nil || line.User == nil {
			return "", "", fmt.Errorf("an administrator must write line %d of credentials in the Secret reins-git as https://USER:TOKEN@HOST", i+1)
		}
		if line.Scheme == l.address.Scheme && strings.EqualFold(line.Host, l.address.Host) &&
			render.Within(render.Clean(strings.TrimSuffix(l.address.Path, ".git")), render.Clean(strings.TrimSuffix(line.Path, ".git"))) {
			password, _ := line.User.Password()
			return cmp.Or(line.User.Username(), "reins"), cmp.Or(password, line.User.Username()), nil
		}
	}
	return "", "", nil
}

// checkWritable says what is missing to open a pull request.
func (l listing) checkWritable() error {
	_, token, err := l.credentials()
	switch {
	case err != nil:
		return err
	case token == "":
		return fmt.Errorf("no pull request can be opened until credentials in the Secret reins-git has a token for %s", l.address.Host)
	case l.forge == "":
		return fmt.Errorf("no pull request can be opened until the repository's line in the ConfigMap reins-git has forge=%s", strings.Join(forge.Kinds, "|"))
	}
	return nil
}

func (l listing) connect() (forge.Forge, error) {
	client, err := newClient()
	if err = cmp.Or(err, l.checkWritable()); err != nil {
		return nil, err
	}
	_, token, _ := l.credentials()
	return forge.New(l.forge, l.address, token, client)
}
