head_pred(recall,1).
body_pred(contains,2).
body_pred(supplier,2).
body_pred(failed_audit,1).
body_pred(overseas,1).
enable_recursion.

type(recall,(part,)).
type(contains,(part,part)).
type(supplier,(part,firm)).
type(failed_audit,(firm,)).
type(overseas,(firm,)).
