package juju

// The shell functions that a script may need.
const (
	idFunction = `
# id_of COMMAND... prints the id that Juju gives a new machine or container.
id_of() {
  said=$("$@" 2>&1) && status=0 || status=$?
  printf '%s\n' "$said" >&2
  [ "$status" -eq 0 ] || exit "$status"
  id=$(printf '%s\n' "$said" | sed -nE 's/^created (machine|container) ([0-9][0-9a-z/]*).*/\2/p')
  [ -n "$id" ] || { echo 'Juju did not say which machine it made' >&2; exit 1; }
  echo "$id"
}
`

	newestFunction = `
# newest APP prints the name of the unit that was added last.
newest() {
  listed=$(juju status --format=oneline "$1") || exit
  number=$(printf '%s\n' "$listed" | sed -nE "s|^- $1/([0-9]+):.*|\1|p" | sort -n | tail -n 1)
  [ -n "$number" ] || { echo "Juju lists no unit of $1" >&2; exit 1; }
  echo "$1/$number"
}
`

	machineFunction = `
# machine_of UNIT prints the id of a unit's machine.
machine_of() {
  said=$(juju show-unit --format=yaml "$1") || exit
  id=$(printf '%s\n' "$said" | sed -nE 's/^  machine: "?([0-9]+)"?$/\1/p')
  [ -n "$id" ] || { echo "Juju did not say where $1 is" >&2; exit 1; }
  echo "$id"
}
`

	stateFunction = `
# state_of UNIT prints what juju status says of a unit, if it lists it.
state_of() {
  listed=$(juju status --format=oneline "${1%/*}") || exit
  printf '%s\n' "$listed" | sed -n "s|^- $1: ||p"
}
`

	lostFunction = `
# check_lost UNIT stops here if a unit that is to be removed by force still runs.
check_lost() {
  state=$(state_of "$1")
  case $state in
  *agent:idle* | *agent:executing*)
    echo "$1 runs, though the plan takes its host for dead; replan from a new status, with --drain to empty the host" >&2
    exit 1 ;;
  esac
}
`

	// It asks juju status, since Juju 2.9 and 4 have no wait-for.
	awaitFunction = `
# await UNIT up|gone waits for as long as that takes, and says what it sees.
await() {
  seen=
  while :; do
    state=$(state_of "$1")
    case $2:$state in
    gone: | up:*'(agent:idle, workload:active)'* | up:*'(agent:idle, workload:unknown)'*) return ;;
    up:) echo "$1 is no longer in the model" >&2; exit 1 ;;
    esac
    [ "$state" = "$seen" ] || echo "waiting until $1 is $2: $state" >&2
    seen=$state
    sleep 10
  done
}
`
)
