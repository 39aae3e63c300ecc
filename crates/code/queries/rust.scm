;; this: self Self
;; index: lib main mod
;; top: lib main
;; top-module: crate
;; parent-module: super
;; this-module: self
;; exact-arity
;; plain-decorator: inline must_use allow expect cfg cfg_attr doc deprecated track_caller cold rustfmt
;; delegate: Target
;; test: #[test] ::test] ::test( #[rstest #[test_case #[bench]
;; test-code: #[cfg(test)] #[cfg(all(test
;; qualifier: mut dyn impl const
;; unknown: _
;; transparent: Box Arc Rc Pin Cow Ref RefMut MutexGuard RwLockReadGuard RwLockWriteGuard ManuallyDrop LazyLock Lazy
;; unwraps: unwrap expect unwrap_or unwrap_or_else unwrap_or_default borrow borrow_mut into_inner get_or_init
;; unwraps: get_or_insert_with or_default or_insert or_insert_with flatten remove swap_remove
;; keeps: clone cloned copied default to_owned to_vec from as_ref as_mut as_deref as_slice iter iter_mut into_iter
;; keeps: filter rev skip take peekable peek next next_back first last first_mut last_mut get get_mut pop find chain
;; keeps: values values_mut drain entry ok ok_or ok_or_else or or_else map_err context with_context by_ref collect
;; keeps: skip_while take_while min_by_key max_by_key pop_front pop_back nth
;; common: len is_empty push push_str insert extend contains contains_key clear map and_then fmt eq ne cmp partial_cmp
;; common: hash into to_string as_str as_bytes write write_all write_str write_fmt read flush lock min max any all count
;; common: is_some is_none is_ok is_err starts_with ends_with split join trim chars bytes lines parse keys sort dedup
;; common: retain truncate append replace reverse fold sum zip position send recv new size_hint deref deref_mut drop
;; common: add sub start end range index swap reserve capacity set kind path display exists try_from try_into for_each
;; common: from_str is_ascii char_indices to_lowercase strip_prefix strip_suffix with_capacity finish field load store

(function_item name: (_) @name parameters: (_) @parameters return_type: (_)? @type) @function
(function_signature_item name: (_) @name parameters: (_) @parameters return_type: (_)? @type) @function
(struct_item name: (_) @name) @class
(enum_item name: (_) @name) @class
(union_item name: (_) @name) @class
(enum_variant name: (_) @name) @variant
(trait_item name: (_) @name) @interface
(trait_item bounds: (trait_bounds (_) @base))
(type_item name: (_) @name type: (_) @type) @alias
(impl_item type: (_) @name @type) @extension
(impl_item trait: (_) @base)
(mod_item name: (_) @name body: (_)) @module
(mod_item name: (_) @key !body)
(macro_definition name: (_) @name) @macro
(const_item name: (_) @name type: (_) @type) @variable
(static_item name: (_) @name type: (_) @type) @variable
(field_declaration name: (_) @name type: (_) @type) @field
((ordered_field_declaration_list type: (_) @type) @field (#set! name "0"))
(attribute_item) @decorator

(use_declaration argument: [(identifier) (scoped_identifier)] @name @import)
(use_list [(identifier) (scoped_identifier) (self)] @name @import)
(use_as_clause path: (_) @name alias: (_) @as) @import
((use_wildcard) @name @import (#set! all))
(scoped_use_list path: (_) @source list: (_) @group)

[(block) (closure_expression) (match_arm) (for_expression) (if_expression) (while_expression)] @scope
(parameter pattern: (identifier) @binding type: (_) @type)
(where_predicate left: (type_identifier) @binding bounds: (_) @type (#set! hoisted))
(type_parameter name: (_) @binding bounds: (_) @type)
(type_parameter name: (_) @binding (#set! hoisted))
(let_declaration pattern: (identifier) @binding type: (_)? @type value: (_)? @value)
(let_declaration pattern: (tuple_struct_pattern type: (identifier) @_case . (identifier) @binding .) value: (_) @element (#any-of? @_case "Some" "Ok"))
(let_condition pattern: (tuple_struct_pattern type: (identifier) @_case . (identifier) @binding .) value: (_) @element (#any-of? @_case "Some" "Ok"))
(match_expression
  value: (_) @element
  body: (match_block (match_arm pattern: (match_pattern (tuple_struct_pattern type: (identifier) @_case . (identifier) @binding .))))
  (#any-of? @_case "Some" "Ok"))
(tuple_struct_pattern type: (_) @type . (identifier) @binding (#not-any-of? @type "Some" "Ok" "Err") (#set! member "0"))
(tuple_struct_pattern type: (_) @type . (ref_pattern (identifier) @binding) (#not-any-of? @type "Some" "Ok" "Err") (#set! member "0"))
(struct_pattern type: (_) @type (field_pattern name: (shorthand_field_identifier) @binding @member))
(for_expression pattern: (identifier) @binding value: (_) @element)
(call_expression
  function: (field_expression value: (_) @element)
  arguments: (arguments (closure_expression parameters: (closure_parameters . (identifier) @binding .))))
(tuple_struct_pattern type: (_) (identifier) @binding)
(closure_parameters (identifier) @binding)
(tuple_pattern (identifier) @binding)
(ref_pattern (identifier) @binding)
(reference_pattern (identifier) @binding)
(mut_pattern (identifier) @binding)
(field_pattern pattern: (identifier) @binding)

(call_expression function: (_) @callee arguments: (_) @arguments) @call
(field_expression value: (_) @object field: (_) @member) @access
[(scoped_identifier) (scoped_type_identifier)] @path
(generic_function function: (_) @inner) @same
(reference_expression value: (_) @inner) @same
(unary_expression (_) @inner) @same
(parenthesized_expression (_) @inner) @same
(await_expression (_) @inner) @same
(try_expression (_) @inner) @unwrap
(index_expression . (_) @inner) @unwrap
(struct_expression name: (_) @type) @typed
(macro_invocation (token_tree) @code)
(macro_invocation macro: (_) @callee) @call
[(identifier) (type_identifier)] @use
(struct_expression name: (_) @of body: (field_initializer_list (field_initializer field: (field_identifier) @key)))
(struct_expression name: (_) @of body: (field_initializer_list (shorthand_field_initializer (identifier) @key)))
(struct_pattern type: (_) @of (field_pattern name: (field_identifier) @key))
[(lifetime (identifier) @key) (label (identifier) @key)]

; axum, and the attributes of actix-web and Rocket.
((call_expression
  function: (field_expression field: (_) @_route)
  arguments: (arguments . (string_literal) @address . (_) @verb @handlers) @route)
  (#any-of? @_route "route" "route_service") (#match? @address "^./"))
((call_expression function: (field_expression field: (_) @_nest) arguments: (arguments . (string_literal) @prefix . (_) @mounted @within))
  (#eq? @_nest "nest"))
((source_file
  (attribute_item (attribute (identifier) @verb arguments: (token_tree . (string_literal) @address))) @route
  . (function_item name: (_) @handler))
  (#any-of? @verb "get" "post" "put" "patch" "delete") (#match? @address "^./"))
