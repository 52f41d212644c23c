-- A capture may have `left_out`, which earlier releases cannot load.
SELECT 1;
