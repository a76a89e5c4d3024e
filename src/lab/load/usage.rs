//! A process's CPU time and memory, read from Linux's `/proc`.

use std::time::Duration;
use std::{fs, io};

/// The unit of CPU time in `/proc`, which does not depend on the kernel's own tick rate.
const TICK: Duration = Duration::from_millis(10);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ResourceUsage {
    /// User and system time of all threads.
    pub cpu: Duration,
    pub resident_bytes: u64,
    pub peak_bytes: u64,
}

impl ResourceUsage {
    pub fn of(process: u32) -> io::Result<Self> {
        let read = |file| fs::read_to_string(format!("/proc/{process}/{file}"));
        Self::parse(&read("stat")?, &read("status")?).ok_or_else(|| io::Error::other("it has ended"))
    }

    fn parse(stat: &str, status: &str) -> Option<Self> {
        // Count fields from the last `)`, since the command name before it may contain spaces and brackets.
        let times = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
        let ticks: u32 = times.map(|ticks| ticks.parse::<u32>().ok()).sum::<Option<_>>()?;
        let bytes = |key| {
            let kilobytes =
                status.lines().find_map(|line| line.strip_prefix(key))?.trim().strip_suffix(" kB")?;
            Some(kilobytes.parse::<u64>().ok()? * 1024)
        };
        let resident_bytes = bytes("VmRSS:")?;
        Some(Self { cpu: TICK * ticks, resident_bytes, peak_bytes: bytes("VmHWM:")? })
    }
}

#[cfg(test)]
mod tests {
    use super::{Duration, ResourceUsage};

    #[test]
    fn reads_the_right_fields_whatever_the_process_is_called() {
        let stat = "42 (a) b) S 1 42 42 0 -1 4194304 900 0 0 0 150 25 7 7 20 0 4 0";
        let usage = ResourceUsage::parse(stat, "VmHWM:\t    2048 kB\nVmRSS:\t    1024 kB\n");
        let expected =
            ResourceUsage { cpu: Duration::from_millis(1750), resident_bytes: 1 << 20, peak_bytes: 2 << 20 };
        assert_eq!(usage, Some(expected));
    }
}
