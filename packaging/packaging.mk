PREFIX     ?= ~/.local
DIST       ?= dist
PLATFORMS  ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
# Debian's format needs this field. Whoever publishes a package gives their own address.
MAINTAINER ?= Nightcrew <nightcrew@example.invalid>

RELEASE := .cache/release
PACK     = CGO_ENABLED=0 go run -tags $(TAGS) ./packaging/pack
# The programs for this machine are asked for their help, from which manuals and completions are made.
HOST    := $(RELEASE)/host
TARGET   = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))

.PHONY: install uninstall dist always

install: $(HOST)
	$(PACK) install --programs $(HOST) -- "$(TARGET)"

uninstall:
	$(PACK) uninstall -- "$(TARGET)"

dist: $(HOST) $(addprefix $(RELEASE)/,$(PLATFORMS))
	$(PACK) dist --programs $(HOST) --builds $(RELEASE) --maintainer "$(MAINTAINER)" --into "$(DIST)" \
		--time "$${SOURCE_DATE_EPOCH:-$$(git log -1 --format=%ct 2>/dev/null || date +%s)}" $(PLATFORMS)

# $(RELEASE)/OS/ARCH holds the programs for one platform. Go knows when they are up to date.
$(RELEASE)/%: TRIM := -trimpath
$(RELEASE)/%: always
	GOOS=$(*D) GOARCH=$(*F) $(GOBUILD) -o $@/ ./cmd/...

# These stay on this machine, so they reuse what `make` has compiled.
$(HOST): TRIM :=
$(HOST): always
	$(GOBUILD) -o $@/ ./cmd/...
