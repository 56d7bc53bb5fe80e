#!/usr/bin/env bash
# Runs a one-node Slurm of your own in DIR, until it is interrupted, for trying run_slurm.sh. It needs Debian's
# slurm-wlm. Once it prints "ready", use it with: export SLURM_CONF=DIR/slurm.conf
#
# Usage: start_slurm.sh [options] DIR
set -euo pipefail
# shellcheck source=utils/options.sh
. "$(dirname "$0")/options.sh"

port=16817 # the controller's; the node takes the next one
parse_options "$0" "$@"
((${#args[@]} == 1)) || die "expected one folder. See --help."
PATH=$PATH:/usr/sbin
command -v slurmctld >/dev/null || die "slurmctld was not found. Run: apt-get install slurm-wlm"
# Slurm can be kept off other interfaces only by binding to the address of this machine's name.
python3 -c 'import socket, sys; sys.exit(not socket.gethostbyname(socket.gethostname()).startswith("127."))' ||
  die "this machine's name does not stand for a loopback address, so Slurm would listen on the network."
address=$(python3 -c 'import socket; print(socket.gethostbyname(socket.gethostname()))')

mkdir -p "${args[0]}"/{state,spool}
dir=$(cd "${args[0]}" >/dev/null && pwd)
export SLURM_CONF=$dir/slurm.conf
(umask 077 && head -c 1024 /dev/urandom >"$dir/munge.key")
cat >"$SLURM_CONF" <<CONF
ClusterName=earmark
SlurmctldHost=$(hostname -s)($address)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$dir/munge.socket
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
NodeName=$(hostname -s) NodeAddr=$address CPUs=$(count_cores) RealMemory=16384
PartitionName=local Nodes=ALL Default=YES
CONF

trap 'jobs -p | xargs kill 2>/dev/null; wait' EXIT
trap 'exit 0' INT TERM
munged --foreground --force --socket="$dir/munge.socket" --key-file="$dir/munge.key" --pid-file="$dir/munged.pid" \
  --seed-file="$dir/munge.seed" >"$dir/munged.log" 2>&1 &
for _ in {1..100}; do [[ -S $dir/munge.socket ]] || sleep 0.1; done
slurmctld -D >"$dir/slurmctld.log" 2>&1 &
slurmd -D >"$dir/slurmd.log" 2>&1 &
until [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; do
  ((SECONDS < 60)) || die "Slurm did not start. See the logs in $dir."
  sleep 0.3
done
echo ready
wait
