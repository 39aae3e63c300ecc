;; this: self cls
;; super: super
;; constructor: __init__
;; index: __init__
;; dotted-modules
;; redefines
;; nothing: None
;; unknown: None Any object Callable
;; transparent: Optional Union Annotated Final ClassVar Type type Awaitable Coroutine Mapped
;; unwraps: get pop popleft setdefault
;; keeps: copy values
;; common: append extend insert remove clear index count sort reverse keys items update add discard join split strip
;; common: lstrip rstrip replace format startswith endswith lower upper encode decode find read write close flush seek
;; common: open exists resolve group match search sub send put wait set run start debug info warning error
;; common: __init__ __new__ __enter__ __exit__ __getitem__ __setitem__ __setattr__ __getattr__ __repr__ __eq__

(function_definition name: (_) @name parameters: (_) @parameters return_type: (_)? @type) @function
(class_definition name: (_) @name) @class
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))
(decorator) @decorator
(module (expression_statement (assignment left: (identifier) @name type: (_)? @type right: (_)? @value) @variable))
(class_definition body: (block (expression_statement (assignment left: (identifier) @name type: (_)? @type right: (_)? @value) @field)))
((assignment left: (attribute object: (identifier) @_this attribute: (_) @name) type: (_)? @type right: (_)? @value) @field (#eq? @_this "self"))
(return_statement [(identifier) (call) (attribute) (await)] @return)

(import_statement name: (dotted_name . (identifier) @source)) @import
(import_statement name: (aliased_import name: (_) @source alias: (_) @as) @import)
(import_from_statement module_name: (_) @source name: (dotted_name) @name @import)
(import_from_statement module_name: (_) @source name: (aliased_import name: (_) @name alias: (_) @as) @import)
(import_from_statement module_name: (_) @source (wildcard_import) @import (#set! all))

[(lambda) (list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope
(typed_parameter . (identifier) @binding type: (_) @type)
(typed_default_parameter name: (_) @binding type: (_) @type)
(default_parameter name: (_) @binding)
(parameters (identifier) @binding)
(lambda_parameters (identifier) @binding)
(assignment left: (identifier) @binding type: (_)? @type right: (_)? @value)
(named_expression name: (_) @binding value: (_) @value)
(as_pattern . (_) @value alias: (as_pattern_target (identifier) @binding))
(for_statement left: (identifier) @binding right: (_) @element)
(for_in_clause left: (identifier) @binding right: (_) @element (#set! hoisted))
(pattern_list (identifier) @binding)
(tuple_pattern (identifier) @binding)

((call function: (_) @callee) @call (#not-eq? @callee "super"))
((call function: (identifier) @inner) @same (#eq? @inner "super"))
(decorator [(identifier) (attribute)] @callee) @call
(attribute object: (_) @object attribute: (_) @member) @access
(await (_) @inner) @same
(parenthesized_expression (_) @inner) @same
(boolean_operator right: (_) @inner) @same
(conditional_expression . (_) @inner) @same
(subscript value: (_) @inner) @unwrap
(argument_list [(identifier) (attribute)] @mention)
(keyword_argument value: [(identifier) (attribute)] @mention)
