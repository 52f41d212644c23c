-- A capture may have `left_out` and `layout`, which earlier releases cannot load.
SELECT 1;
