---- MODULE Json ----
\* These can be named, but not evaluated: a check reads and writes no files.
CONSTANTS ToJson(_), ToJsonArray(_), ToJsonObject(_), JsonSerialize(_, _), JsonDeserialize(_),
          ndJsonSerialize(_, _), ndJsonDeserialize(_)
====
