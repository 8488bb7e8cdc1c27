-- One row for a window whose rows this transaction loads.
insert or replace into fetched_windows
values ($source, $key, $start, $end, $settings, $signature, $stamp, $crimes)
