//! Commands that overwrite or format a disk.

use wasmhook_sdk::Response;
use wasmhook_sdk::shell::{Args, FileUse, Invocation, Use, mark};

const DISKS: &str = "sd hd vd xvd nvme mmcblk md dm- mapper/ disk rdisk root ada da0";

fn is_disk(path: &str) -> bool {
    path.strip_prefix("/dev/").is_some_and(|name| {
        DISKS.split(' ').any(|disk| name.starts_with(disk)) || !mark::is_known(name) || name.starts_with('*')
    })
}

fn refusal(target: &str) -> Response {
    Response::deny(format!(
        "This would wipe the disk {}. Work on an image file, or leave it to the user.",
        mark::show(target)
    ))
    .rule("disk-wipe")
}

/// Covers `dd`, `shred`, `cp`, `tee` and redirections alike.
pub fn judge_file(file: &FileUse) -> Option<Response> {
    (file.how == Use::Write && is_disk(&file.path)).then(|| refusal(&file.path))
}

pub fn judge(command: &Invocation) -> Option<Response> {
    let args = Args::parse(&command.args, "");
    let says = |words: &str| {
        args.operands.iter().any(|operand| words.split(' ').any(|word| operand.eq_ignore_ascii_case(word)))
    };
    let wipes = match command.program.as_str() {
        "mke2fs" | "mkswap" | "mkdosfs" | "mkntfs" | "blkdiscard" | "pvremove" | "lvremove" => true,
        "wipefs" => args.has("-a -o --all --offset") && !args.has("-n --no-act"),
        "sgdisk" => args.has("-Z -z -o -d --zap --zap-all --clear --delete"),
        "fdisk" | "sfdisk" | "gdisk" => !args.has("-l -d -J -s --list --dump --json"),
        "parted" => says("mklabel mktable rm"),
        "cryptsetup" => says("luksFormat erase luksErase"),
        "nvme" => says("format sanitize"),
        "hdparm" => args.has("--security-erase --security-erase-enhanced"),
        "badblocks" => args.has("-w"),
        "diskutil" => {
            return says("eraseDisk eraseVolume zeroDisk randomDisk secureErase partitionDisk")
                .then(|| refusal(args.operands[args.operands.len() - 1]));
        }
        program => program.starts_with("mkfs") || program.starts_with("newfs"),
    };
    let target = args.operands.iter().map(|operand| command.locate(operand)).find(|path| {
        wipes && (path.starts_with("/dev/") && !path.starts_with("/dev/shm/") || mark::is_anywhere(path))
    })?;
    let refusal = refusal(&target);
    // A path that is not known may be an image file.
    Some(if mark::is_anywhere(&target) {
        Response { decision: wasmhook_sdk::Decision::Ask, ..refusal }
    } else {
        refusal
    })
}
