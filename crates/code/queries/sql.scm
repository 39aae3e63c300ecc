;; visible: everywhere

(create_table (keyword_table) (object_reference name: (_) @name)) @class
(create_view (object_reference name: (_) @name)) @class
(create_materialized_view (object_reference name: (_) @name)) @class
(create_type (keyword_type) . (object_reference name: (_) @name)) @class
(create_function (object_reference name: (_) @name) . (function_arguments) @parameters) @function
; Many triggers have the name of the function that they run, so each is called `stamp on orders`.
((create_trigger (object_reference name: (_) @name @spelled) . [(keyword_before) (keyword_after) (keyword_instead)]
  (keyword_on) . (object_reference name: (_) @part)) @function
  (#set! joint " on ") (#set! lower))
(create_sequence (object_reference name: (_) @name)) @variable
(create_index column: (_) @name) @variable
(alter_table (object_reference name: (_) @name @type) (add_column)) @extension
(column_definition name: (_) @name) @field
(create_query (select (select_expression (term alias: (_) @name) @field)))
; Names are the same in any case, and in quotes.
((identifier) @spelled (#match? @spelled "[A-Z\"`]") (#set! lower))

[(statement) (subquery) (create_query)] @scope
(function_argument (identifier) @binding)
(function_declaration . (identifier) @binding)
(cte . (identifier) @binding)
(relation (object_reference name: (_) @value) alias: (_) @binding (#set! hoisted))
(relation alias: (_) @binding (#set! hoisted))
; A bare column is of the statement's table, which is bound as `from`. After a join it may be of any.
(from (keyword_from) @binding @spelled . [(relation (object_reference name: (_) @value)) (object_reference name: (_) @value)] (#set! word "from") (#set! hoisted))
(update (keyword_update) @binding @spelled (relation (object_reference name: (_) @value)) (#set! word "from") (#set! hoisted))
(insert (keyword_into) @binding @spelled . (object_reference name: (_) @value) (#set! word "from") (#set! hoisted))
(create_index (keyword_on) @binding @spelled (object_reference name: (_) @value) (#set! word "from") (#set! hoisted))
(create_table (keyword_table) @binding @spelled (object_reference name: (_) @value) (#set! word "from") (#set! hoisted))
(alter_table (keyword_table) @binding @spelled (object_reference name: (_) @value) (#set! word "from") (#set! hoisted))
((keyword_join) @binding @spelled (#set! word "from") (#set! hoisted))

(invocation (object_reference name: (_) @callee)) @call
(create_trigger [(keyword_function) (keyword_procedure)] . (object_reference name: (_) @callee) @call)
(field (object_reference name: (_) @object) name: (_) @member) @access
(field . (identifier) @member @access (#set! object "from"))
(insert (object_reference name: (_) @object) (list (column (identifier) @member @access)))
(ordered_columns (column name: (_) @member @access) (#set! object "from"))
(column_definition (keyword_references) . (object_reference name: (_) @object) . (identifier) @member @access)
(constraint (keyword_references) . (object_reference name: (_) @object) (identifier) @member @access)

(object_reference name: (identifier) @use)
; What the grammar could not read still names what it uses.
(ERROR (identifier) @use)
