/** How long before the holiday data ends its admins are told. */
export const NOTICE_DAYS = 45;
