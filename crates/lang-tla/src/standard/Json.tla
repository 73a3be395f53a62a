---- MODULE Json ----
CONSTANTS ToJson(_), ToJsonArray(_), ToJsonObject(_)
\* A check reads and writes no files.
CONSTANTS JsonDeserialize(_), ndJsonDeserialize(_)

JsonSerialize(file, value) == TRUE
ndJsonSerialize(file, value) == TRUE
====
