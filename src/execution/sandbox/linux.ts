import fs from "node:fs";
import os from "node:os";
import { unique } from "../../base/collections.ts";
import type { Environment } from "../../base/environment.ts";
import { attempt } from "../../base/errors.ts";
import { runProcess } from "../../base/process.ts";
import { shellQuote } from "../../base/text.ts";
import type { Access, Confine } from "./access.ts";
import { parseMounts, planFileView } from "./mounts.ts";
import { openRelay, type Relay } from "./relay.ts";

// The program gets its own mounts, network, processes and IPC through util-linux, which every distribution has. Its
// root is put together from overlays whose upper layers are in memory, so a write seems to succeed and is then lost.
// A Unix socket that is seen through an overlay leads nowhere. A mount that fails leaves an empty folder.

/** A tmpfs is mounted here while the new root is put together. It hides nothing that is needed, and leaves no litter. */
const STAGE = "/sys";
const ROOT = `${STAGE}/root`;
/** Where the program sees what it has added to Go's build cache. */
const GO_ADDITIONS = "/.go-additions";
const SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin";
const DEVICES = ["null", "zero", "full", "random", "urandom", "tty"].map((name) => `/dev/${name}`);
const NAMESPACES = ["--map-root-user", "--mount", "--net", "--ipc", "--uts", "--pid", "--kill-child"];
/** Slim images have no `ip`. The Perl is SIOCSIFFLAGS with IFF_UP. */
const START_LOOPBACK = `ip link set lo up 2>/dev/null || perl -e 'socket(S, 2, 2, 0); ioctl(S, 0x8914, $_ = pack("a16 s x22", "lo", 1)) or die "lo: $!"'`;

type Mount = [source: string, target: string, type: string, options: string];

export const confineOnLinux: Confine = async (argv, options, access) => {
  const relay = await openRelay(access.services);
  try {
    const script = writeScript(options.cwd, options.env, access, relay);
    // One argument may hold only 128 KiB, and a machine can have many mounts. So each line is an argument.
    const start = `while [ "$1" != -- ]; do eval "$1" || exit 126; shift; done; shift; enter "$@"`;
    const unshare = `PATH=$PATH:${SYSTEM_PATH} exec unshare "$@"`;
    // The copy is made with the program's own rights, since the program may have replaced `cp`.
    const save = `"$@"; code=$?; cp -Rp ${GO_ADDITIONS}/. "$0" 2>/dev/null; exit $code`;
    const program = access.goCache ? ["/bin/sh", "-c", save, access.goCache, ...argv] : argv;
    const inside = ["/bin/sh", "-c", start, "sandbox", ...script, "--", ...program];
    return await runProcess(["/bin/sh", "-c", unshare, "sandbox", ...NAMESPACES, ...inside], options);
  } finally {
    relay?.close();
  }
};

/** Lines of shell that run as root of the new namespaces. If one fails, the program is not started. */
function writeScript(cwd: string, env: Environment, access: Access, relay: Relay | undefined): string[] {
  const { folders, copied, mounts } = planRoot(env, access, relay);
  const words = (list: readonly string[]): string => list.map(shellQuote).join(" ");
  const user = `--map-user=${process.getuid?.()} --map-group=${process.getgid?.()}`;
  return [
    `PATH=${SYSTEM_PATH}:$PATH`,
    `mount -n -t tmpfs sandbox ${STAGE}`,
    `mkdir -p ${words(folders)}`,
    `cp -P --preserve=mode,timestamps --parents ${words(copied)} ${ROOT} 2>/dev/null || :`,
    ...DEVICES.map((device) => `: >${ROOT}${device}`),
    `ln -s /proc/self/fd pts/ptmx ${ROOT}/dev`,
    `cp -P /dev/stdin /dev/stdout /dev/stderr ${ROOT}/dev 2>/dev/null || :`,
    ...mounts.map((mount) => `printf '%s\\n' ${shellQuote(mount.map(escapeField).join(" "))} >>${STAGE}/fstab`),
    `mount -n -c -a -T ${STAGE}/fstab 2>/dev/null || :`,
    START_LOOPBACK,
    `cd ${ROOT} && pivot_root . .host && umount -n -c -l /.host && cd ${shellQuote(cwd)}`,
    ...(relay ? [relay.command] : []),
    // A second user namespace gives the user's own ids back, and has no right to undo the mounts. The shell stays as
    // process 1, since that process ignores signals. When it ends, the kernel kills whatever the program left running.
    `enter() { PATH=${shellQuote(env.PATH ?? SYSTEM_PATH)} "$(command -v unshare)" ${user} "$@"; exit $?; }`,
  ];
}

function planRoot(
  env: Environment,
  { writable, guarded, reopened = [], goCache, services }: Access,
  relay: Relay | undefined,
): { folders: string[]; copied: string[]; mounts: Mount[] } {
  const mounted = parseMounts(fs.readFileSync("/proc/self/mountinfo", "utf8"));
  const { layered, remade, copied } = planFileView("/", mounted);
  // An overlay cannot write below a folder of another user's, so the usual places to write get overlays of their own.
  const usual = ["/dev/shm", "/var/tmp", env.TMPDIR ?? os.tmpdir(), env.HOME ?? os.homedir()]
    .flatMap((folder) => attempt(() => fs.realpathSync(folder)) ?? [])
    .filter((folder) => !remade.includes(folder));
  const folders = [...remade, ...layered, "/.host", "/proc", "/sys", "/dev/pts", "/dev/shm", GO_ADDITIONS].map(
    (each) => ROOT + each,
  );

  let layers = 0;
  const overlay = (folder: string, lower = [folder], layer = `${STAGE}/layer${layers++}`): Mount[] => {
    // A comma or a colon cannot stand in an overlay's options, so such a folder is first bound under a plain name.
    const binds = lower.map(
      (each, index): Mount => [each, /^[\w./-]+$/.test(each) ? each : `${layer}/${index}`, "none", "bind"],
    );
    const renamed = binds.filter(([source, target]) => source !== target);
    folders.push(...renamed.map(([, target]) => target), `${layer}/upper`, `${layer}/work`);
    const lowerdir = binds.map(([, target]) => target).join(":");
    return [
      ...renamed,
      [layer, ROOT + folder, "overlay", `userxattr,lowerdir=${lowerdir},upperdir=${layer}/upper,workdir=${layer}/work`],
    ];
  };
  const usersGoCache = goCache && attempt(() => fs.realpathSync(env.GOCACHE ?? ""));
  const additions: Mount = [`${STAGE}/go/upper`, ROOT + GO_ADDITIONS, "none", "bind,ro"];
  const bind = (file: string): Mount => [file, ROOT + file, "none", "bind"];
  const sockets = services.flatMap((each) => ("path" in each && attempt(() => fs.realpathSync(each.path))) || []);
  const mounts: Mount[] = [
    // pivot_root needs the new root to be a mount point.
    [ROOT, ROOT, "none", "bind"],
    ...unique([...layered, ...usual.sort()]).flatMap((folder) => overlay(folder)),
    ...(goCache && usersGoCache ? [...overlay(usersGoCache, [goCache, usersGoCache], `${STAGE}/go`), additions] : []),
    ...[...writable, ...(relay ? [relay.folder] : []), ...sockets, ...DEVICES].map(bind),
    ...guarded.flatMap((folder) => overlay(folder)),
    ...reopened.map(bind),
    ...(relay ? [[relay.hostsFile, `${ROOT}/etc/hosts`, "none", "bind"] satisfies Mount] : []),
    ["devpts", `${ROOT}/dev/pts`, "devpts", "newinstance,ptmxmode=0666"],
    ["sysfs", `${ROOT}/sys`, "sysfs", "ro,nosuid,nodev,noexec"],
    ["proc", `${ROOT}/proc`, "proc", "nosuid,nodev,noexec"],
    // Root could change the whole machine through these.
    ...["sys", "sysrq-trigger"].map(
      (name): Mount => [`${ROOT}/proc/${name}`, `${ROOT}/proc/${name}`, "none", "bind,ro"],
    ),
  ];
  return { folders, copied, mounts };
}

function escapeField(field: string): string {
  return field.replace(/[ \t\n\\]/g, (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`);
}
