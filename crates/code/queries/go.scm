;; folder-modules
;; unknown: nil any
;; qualifier: chan
;; common: String Error Close Read Write Len Lock Unlock Add Done Wait Err Get Set Run Reset Bytes Next Errorf Fatalf

(function_declaration name: (_) @name parameters: (_) @parameters result: (parameter_list . (parameter_declaration type: (_) @type))) @function
(function_declaration name: (_) @name parameters: (_) @parameters result: (_)? @type) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name result: (parameter_list . (parameter_declaration type: (_) @type))) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name result: (_)? @type) @function
(method_elem name: (_) @name result: (_)? @type) @function
(type_spec name: (_) @name type: (interface_type)) @interface
(type_spec name: (_) @name) @class
(type_alias name: (_) @name type: (_) @type) @alias
(field_declaration name: (_) @name type: (_) @type) @field
(field_declaration !name type: (_) @base)
(type_elem (_) @base)
(source_file (const_declaration (const_spec name: (_) @name) @variable))
(source_file (var_declaration (var_spec name: (_) @name type: (_)? @type value: (expression_list . (_) @value)?) @variable))

(import_spec name: (package_identifier) @as path: (_) @source) @import
(import_spec !name path: (_) @source) @import

[(block) (func_literal)] @scope
(parameter_declaration name: (_) @binding type: (_) @type)
(var_spec name: (_) @binding type: (_)? @type value: (expression_list . (_) @value)?)
(short_var_declaration left: (expression_list . (identifier) @binding) right: (expression_list . (_) @value))
(short_var_declaration left: (expression_list (identifier) @binding))
(range_clause left: (expression_list (_) . (identifier) @binding) right: (_) @element)

(call_expression function: (_) @callee) @call
(selector_expression operand: (_) @object field: (_) @member) @access
(unary_expression operand: (_) @inner) @same
(parenthesized_expression (_) @inner) @same
(index_expression operand: (_) @inner) @unwrap
(composite_literal type: (_) @type) @typed
(type_assertion_expression type: (_) @type) @typed
(argument_list [(identifier) (selector_expression)] @mention)
