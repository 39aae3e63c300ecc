;; this: self
;; index: init
;; dotted-modules
;; visible: everywhere
;; tables
;; unknown: nil
;; nothing: nil
;; builtin: assert error ipairs pairs next pcall xpcall print select tonumber tostring type unpack load loadfile dofile
;; builtin: rawget rawset setmetatable getmetatable string table math io os debug coroutine package bit jit vim
;; common: find match gmatch gsub sub format rep len lower upper byte read write close lines flush seek

(function_declaration name: (identifier) @name parameters: (_) @parameters) @function
(function_declaration name: (dot_index_expression table: (_) @owner field: (_) @name) parameters: (_) @parameters) @function
(function_declaration name: (method_index_expression table: (_) @owner method: (_) @name) parameters: (_) @parameters) @function
(assignment_statement (variable_list . (identifier) @name) (expression_list . (function_definition parameters: (_) @parameters))) @function
(assignment_statement (variable_list . (dot_index_expression table: (_) @owner field: (_) @name)) (expression_list . (function_definition parameters: (_) @parameters))) @function
((function_call name: (identifier) @_test arguments: (arguments . (string) @name (function_definition))) @test (#any-of? @_test "it" "test"))
((chunk (variable_declaration (assignment_statement (variable_list . (identifier) @name) (expression_list . (_) @value))) @variable)
  (#not-match? @value "^require\\s*\\(?\\s*[\"'][^\"']*[\"']\\s*\\)?(\\.\\w+)?$"))
(chunk (variable_declaration (assignment_statement (variable_list (_) . (identifier) @name @variable))))
(chunk (variable_declaration (variable_list (identifier) @name @variable)))
(chunk (assignment_statement (variable_list . (identifier) @name) (expression_list . (_) @value)) @variable)
(chunk (assignment_statement (variable_list . (dot_index_expression table: (_) @owner field: (_) @name)) (expression_list . (_) @value)) @variable)
(assignment_statement (variable_list . (dot_index_expression table: (_) @owner field: (_) @name)) (expression_list . (_) @value)) @field
; A table's entries are definitions where the table is one.
(field name: (identifier) @name value: (function_definition parameters: (_) @parameters) (#set! method)) @function
((field name: (identifier) @name value: (_) @value) @variable (#not-match? @variable "^\\[") (#set! entry))
((chunk (variable_declaration (assignment_statement (expression_list (function_call name: (identifier) @_set arguments: (arguments (_) .
  [(identifier) @base (table_constructor (field name: (identifier) value: (identifier) @base))]))))))
  (#eq? @_set "setmetatable"))
(function_declaration body: (block (return_statement (expression_list . [(identifier) (function_call)] @return))))
(assignment_statement (expression_list . (function_definition body: (block (return_statement (expression_list . [(identifier) (function_call)] @return))))))

; `dialects.rs` writes annotations as these calls.
((function_call name: (identifier) @_class arguments: (arguments . (string) @name . (string) @type)) @alias (#eq? @_class "__class"))
((function_call name: (identifier) @_param arguments: (arguments . (string (string_content) @binding) . (string) @type)) (#eq? @_param "__param"))
((function_call name: (identifier) @_return arguments: (arguments . (string) @type @typed @return)) (#eq? @_return "__return"))

; `require` gives what a file returns.
(chunk (return_statement (expression_list . (function_definition parameters: (_) @parameters))) @function (#set! name "default"))
(chunk (return_statement (expression_list . [(identifier) (table_constructor) (function_call) (dot_index_expression)] @value)) @variable (#set! name "default"))

[(block) (function_definition) (for_statement)] @scope
; A table that is handed to a function is not the variable that takes the result.
((function_call name: (_) @_set arguments: (arguments (table_constructor) @scope)) (#not-eq? @_set "setmetatable"))
(arguments (_) . (table_constructor) @scope)
(parameters (identifier) @binding)
((chunk (variable_declaration (assignment_statement (variable_list . (identifier) @binding) (expression_list . (_) @value)))) (#match? @value "^require"))
(block (variable_declaration (assignment_statement (variable_list . (identifier) @binding) (expression_list . (_) @value))))
(block (variable_declaration (assignment_statement (variable_list (identifier) @binding))))
(block (variable_declaration (variable_list (identifier) @binding)))
((for_generic_clause (variable_list (_) . (identifier) @binding) (expression_list (function_call name: (_) @_all arguments: (arguments . (_) @element))))
  (#any-of? @_all "ipairs" "pairs"))
(for_generic_clause (variable_list (identifier) @binding))
(for_numeric_clause name: (identifier) @binding)

((function_call name: (identifier) @_require arguments: (arguments . (string) @source)) @require (#eq? @_require "require") (#set! member "default"))
((function_call name: (identifier) @_set arguments: (arguments (_) . (table_constructor (field name: (identifier) @_index value: (identifier) @inner)))) @same
  (#eq? @_set "setmetatable") (#eq? @_index "__index"))
((function_call name: (identifier) @_set arguments: (arguments (_) . (identifier) @inner)) @same (#eq? @_set "setmetatable"))
((function_call name: (identifier) @_same arguments: (arguments . (_) @inner)) @same (#any-of? @_same "setmetatable" "assert"))
(function_call name: (_) @callee) @call
(dot_index_expression table: (_) @object field: (_) @member) @access
(method_index_expression table: (_) @object method: (_) @member) @access
(bracket_index_expression table: (_) @inner) @unwrap
(parenthesized_expression (_) @inner) @same
(binary_expression left: (_) @inner operator: "or") @same
(binary_expression operator: "and" right: (_) @inner) @same

((field name: (identifier) @key) @_entry (#not-match? @_entry "^\\["))
(attribute (identifier) @key)
(identifier) @use
