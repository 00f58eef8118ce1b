export const WRITE_NOTES = "write_notes";
export const REPORT_FAILURE = "report_failure";
export const NOTHING_TO_REPORT = "nothing_to_report";
export const RUN_SCRIPT = "run_script";
