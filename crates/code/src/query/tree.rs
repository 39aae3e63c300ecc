//! A syntax tree in one list. Tree-sitter's own is slow to walk more than once.

use std::ops::Range;

use tree_sitter::Tree;

/// A node comes before its children, and they before its next sibling.
pub(super) struct Node {
    pub kind: u16,
    /// 0 for none.
    pub field: u16,
    pub is_named: bool,
    start: u32,
    end: u32,
    /// The position after its last descendant.
    pub next: u32,
}

impl Node {
    pub fn bytes(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Without comments.
pub(super) fn flatten(tree: &Tree) -> Vec<Node> {
    let mut nodes: Vec<Node> = Vec::with_capacity(tree.root_node().descendant_count());
    let (mut cursor, mut open) = (tree.walk(), Vec::new());
    loop {
        let node = cursor.node();
        if !node.is_extra() || node.is_error() {
            nodes.push(Node {
                kind: node.kind_id(),
                field: cursor.field_id().map_or(0, u16::from),
                is_named: node.is_named(),
                start: node.start_byte() as u32,
                end: node.end_byte() as u32,
                next: nodes.len() as u32 + 1,
            });
            if cursor.goto_first_child() {
                open.push(nodes.len() - 1);
                continue;
            }
        }
        while !cursor.goto_next_sibling() {
            let Some(parent) = open.pop() else { return nodes };
            nodes[parent].next = nodes.len() as u32;
            cursor.goto_parent();
        }
    }
}
