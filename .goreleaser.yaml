# What `make dist` builds.
version: 2
project_name: pigpipe
snapshot:
  version_template: "{{ .Env.VERSION }}"

builds:
  - &build
    id: pig
    main: ./cmd/pig
    binary: bin/pig
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -pgo=bench/cpu.pgo]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
  # make generate writes the builds
  - {<<: *build, id: pigload, main: ./cmd/pigload, binary: bin/pigload}
  - {<<: *build, id: pigstore, main: ./cmd/pigstore, binary: bin/pigstore}
  - {<<: *build, id: pigdescribe, main: ./cmd/pigdescribe, binary: bin/pigdescribe}
  - {<<: *build, id: pigfilter, main: ./cmd/pigfilter, binary: bin/pigfilter}
  - {<<: *build, id: pigforeach, main: ./cmd/pigforeach, binary: bin/pigforeach}
  - {<<: *build, id: piglimit, main: ./cmd/piglimit, binary: bin/piglimit}
  - {<<: *build, id: pigsample, main: ./cmd/pigsample, binary: bin/pigsample}
  - {<<: *build, id: pigsplit, main: ./cmd/pigsplit, binary: bin/pigsplit}
  - {<<: *build, id: pigunion, main: ./cmd/pigunion, binary: bin/pigunion}
  - {<<: *build, id: pigstream, main: ./cmd/pigstream, binary: bin/pigstream}
  - {<<: *build, id: piggroup, main: ./cmd/piggroup, binary: bin/piggroup}
  - {<<: *build, id: pigcogroup, main: ./cmd/pigcogroup, binary: bin/pigcogroup}
  - {<<: *build, id: pigcube, main: ./cmd/pigcube, binary: bin/pigcube}
  - {<<: *build, id: pigdistinct, main: ./cmd/pigdistinct, binary: bin/pigdistinct}
  - {<<: *build, id: pigjoin, main: ./cmd/pigjoin, binary: bin/pigjoin}
  - {<<: *build, id: pigcross, main: ./cmd/pigcross, binary: bin/pigcross}
  - {<<: *build, id: pigsort, main: ./cmd/pigsort, binary: bin/pigsort}
  - {<<: *build, id: pigrank, main: ./cmd/pigrank, binary: bin/pigrank}
  - {<<: *build, id: pigshuffle, main: ./cmd/pigshuffle, binary: bin/pigshuffle}
  - {<<: *build, id: pighadoop, main: ./cmd/pighadoop, binary: bin/pighadoop}
  - {<<: *build, id: pigspark, main: ./cmd/pigspark, binary: bin/pigspark}
  - {<<: *build, id: pigpipe, main: ./cmd/pigpipe, binary: bin/pigpipe}
  # end of the builds

archives:
  - wrap_in_directory: true
    files:
      - LICENSE
      - "*.md"
      - docs/*
      - examples/*
      - {src: man/*.1, dst: share/man/man1}
      - {src: man/*.7, dst: share/man/man7}
      - {src: completions/bash/*, dst: share/bash-completion/completions}
      - {src: completions/zsh/*, dst: share/zsh/site-functions}
      - {src: completions/fish/*, dst: share/fish/vendor_completions.d}

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    description: Pig Latin's operators as Unix filters, and a driver for Pig Latin scripts
    maintainer: The pigpipe authors
    license: Apache-2.0
    section: utils
    bindir: /usr
    dependencies: [bash]
    suggests: [python3, tzdata]
    contents:
      - {src: LICENSE, dst: /usr/share/doc/pigpipe/copyright}
      - {src: docs/*, dst: /usr/share/doc/pigpipe/}
      - {src: examples/*, dst: /usr/share/doc/pigpipe/examples/}
      - {src: man/*.1, dst: /usr/share/man/man1/}
      - {src: man/*.7, dst: /usr/share/man/man7/}
      - {src: completions/bash/*, dst: /usr/share/bash-completion/completions/}
      - {src: completions/zsh/*, dst: /usr/share/zsh/vendor-completions/}
      - {src: completions/fish/*, dst: /usr/share/fish/vendor_completions.d/}
