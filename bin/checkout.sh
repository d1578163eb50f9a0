# Builds a module when it is missing or stale. A launcher sets root, module and jar, and sources this.

target=$root/$module/target

fail() {
  echo "weir: $1" >&2
  exit 1
}

# One lock for all, as their builds write the same directories.
lock=$root/tools/cli/target/launcher.lock

# Directories count too, which is how a deleted source file shows.
is_built() {
  [[ -f $jar && -z $(find "$root"/pom.xml "$root"/{engine,join,tools/*,"${module%/*}","$module"}/{pom.xml,src/main} \
    -newer "$jar" -print -quit 2>/dev/null) ]]
}

# A link is made atomically and can hold its owner's process id; flock is not on every system.
take_lock() {
  local owner
  until mkdir -p "$target" "${lock%/*}" && ln -s $$ "$lock" 2>/dev/null; do
    owner=$(readlink "$lock") || owner=$$
    if kill -0 "$owner" 2>/dev/null || ps -p "$owner" >/dev/null 2>&1; then
      sleep 0.2
    elif [[ $(readlink "$lock") == "$owner" ]]; then
      rm -f "$jar" "$lock"
    fi
  done
  trap 'rm -f "$lock"' EXIT
}

build() {
  type -P mvn >/dev/null || fail "cannot find mvn, which builds Weir; install Maven"
  echo "weir: building, which happens once for each change of the source" >&2
  # Removed, not overwritten, so that a running weir keeps the files that it has open.
  rm -rf "$jar" "$target/lib" "$target/jvm"
  touch "$target/started"
  trap 'rm -f "$jar" "$lock"' EXIT
  if ! (cd "$root" && mvn -B -q -Dquick -Dmaven.test.skip -pl "$module" -am package) \
    </dev/null >"$target/build.log" 2>&1; then
    cat "$target/build.log" >&2
    fail "the build failed"
  fi
  # A file that was saved during the build must still count as newer.
  touch -r "$target/started" "$jar"
}

if ! is_built || [[ -L $lock ]]; then
  if mkdir -p "$target" 2>/dev/null && [[ -w $target ]]; then
    take_lock
    is_built || build
    trap - EXIT
    rm -f "$lock"
  elif ! is_built; then
    fail "cannot build, as $target is not writable"
  fi
fi
