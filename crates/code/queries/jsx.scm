((jsx_opening_element name: (_) @callee) @call (#match? @callee "^[A-Z]"))
((jsx_self_closing_element name: (_) @callee) @call (#match? @callee "^[A-Z]"))
(jsx_expression [(identifier) (member_expression)] @mention)
