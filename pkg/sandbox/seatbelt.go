package sandbox

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

const sandboxExec = "/usr/bin/sandbox-exec"

// seatbeltBase is the part of the macOS profile that no policy changes. The Mach services are
// those for users, names, certificates and logs; the keychain and Launch Services are left out.
const seatbeltBase = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read pseudo-tty ipc-posix-sem ipc-posix-shm system-socket)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration")
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.trustd.agent")
  (global-name "com.apple.logd"))
(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow file-read*)
(deny file-read-data (subpath "/dev"))
`

// seatbeltEnd outranks the policy, where a hidden history file may be a link to /dev/null.
const seatbeltEnd = `(allow file-read-data (vnode-type DIRECTORY))
(allow file-read-data file-write* file-ioctl
  (regex #"^/dev/(null|zero|u?random|tty|ptmx|ttys[0-9]+|fd/[0-9]+|dtracehelper)$"))
`

const seatbeltAccess = "file-read-data file-write* network-bind network-inbound network-outbound"

// seatbelt returns the sandbox-exec call that runs argv under p. Paths travel as parameters, so
// none can change the profile. The last rule that matches decides, so deeper paths come later.
func (p Policy) seatbelt(argv []string) ([]string, error) {
	p, err := p.resolved()
	if err != nil {
		return nil, err
	}
	var profile strings.Builder
	var params []string
	rule := func(action, match, path string) {
		name := fmt.Sprint("P", len(params)/2)
		params = append(params, "-D", name+"="+path)
		fmt.Fprintf(&profile, "(%s (%s (param %q)))\n", action, match, name)
	}
	actions := map[string]string{}
	for _, path := range p.Hide {
		actions[path] = "deny " + seatbeltAccess
	}
	for _, path := range p.Read {
		actions[path] = "allow file-read-data"
	}
	for _, path := range p.Write {
		actions[path] = "allow " + seatbeltAccess
	}
	profile.WriteString(seatbeltBase)
	for _, path := range slices.Sorted(maps.Keys(actions)) {
		rule(actions[path], "subpath", path)
	}
	// Rules go by name, so renaming a folder would uncover what is hidden below it, and putting
	// a link in a Write folder's place would redirect the next command's grant.
	for _, path := range slices.Concat(slices.Sorted(maps.Keys(p.waysToHidden())), p.Write) {
		rule("deny file-write-unlink", "literal", path)
	}
	if p.Offline {
		profile.WriteString("(deny network*)\n")
	}
	profile.WriteString(seatbeltEnd)
	return slices.Concat([]string{sandboxExec, "-p", profile.String()}, params, []string{"--"}, argv), nil
}
