---- MODULE CSV ----
\* A check reads and writes no files.
CONSTANTS CSVRead(_, _, _), CSVRecords(_)

CSVWrite(template, values, file) == TRUE
CSVWriteRecord(record, separator, hasHeader, file) == TRUE
====
