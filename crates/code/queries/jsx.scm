((jsx_opening_element name: (_) @callee) @call (#match? @callee "^[A-Z]|[.]"))
((jsx_self_closing_element name: (_) @callee) @call (#match? @callee "^[A-Z]|[.]"))
[(jsx_opening_element name: (identifier) @key) (jsx_self_closing_element name: (identifier) @key)]
(jsx_closing_element name: [(identifier) @key (member_expression property: (_) @key)])
