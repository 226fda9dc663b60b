//! The sizes past which Skilltree refuses. Each is set above what people really bring.

const KIB: u64 = 1024;
const MIB: u64 = 1024 * KIB;

pub const SKILL_MD_BYTES: u64 = 2 * MIB;
pub const FRONTMATTER_BYTES: u64 = 64 * KIB;
pub const FILE_BYTES: u64 = 128 * MIB;
pub const SKILL_BYTES: u64 = 512 * MIB;
pub const SKILL_FILES: usize = 20_000;
pub const ARCHIVE_ENTRIES: usize = 200_000;
pub const ARCHIVE_BYTES: u64 = 2048 * MIB;
pub const MANIFEST_BYTES: u64 = 32 * MIB;
pub const FOLDER_DEPTH: usize = 32;
pub const TASK_CHARS: usize = 32_000;
pub const REPORT_CHARS: usize = 4_000;
pub const NAME_CHARS: usize = 100;
pub const WORKFLOW_BYTES: u64 = 4 * MIB;
pub const WORKFLOW_STEPS: usize = 500;
pub const WORKFLOW_EDGES: usize = 5_000;
