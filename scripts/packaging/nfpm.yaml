# The deb and the rpm. scripts/package runs nfpm in the directory that it also packs as the tar.gz.
name: ch2hive
arch: ${ARCH}
version: ${VERSION}
section: database
maintainer: The ch2hive project
license: Apache-2.0
description: Copies days of ClickHouse rows into Hive partitions on HDFS
rpm:
  buildhost: localhost
contents:
  - {src: ch2hive, dst: /usr/bin/ch2hive}
  - {dst: /etc/ch2hive, type: dir}
  - {src: examples, dst: /usr/share/ch2hive/examples, type: tree}
  - {src: docs, dst: /usr/share/doc/ch2hive/docs, type: tree}
  - {src: "*.md", dst: /usr/share/doc/ch2hive/}
  - {src: LICENSE, dst: /usr/share/doc/ch2hive/copyright}
  - {src: completions/ch2hive.bash, dst: /usr/share/bash-completion/completions/ch2hive}
  - {src: completions/_ch2hive, dst: /usr/share/zsh/vendor-completions/_ch2hive, packager: deb}
  - {src: completions/_ch2hive, dst: /usr/share/zsh/site-functions/_ch2hive, packager: rpm}
