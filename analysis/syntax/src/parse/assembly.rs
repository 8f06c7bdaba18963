//! Inline assembly, which is read from its tokens alone.

use std::ops::Range;

use super::Converter;
use crate::ast::{Asm, AsmOperand};
use crate::literal;
use crate::token::Kind;

impl Converter<'_> {
    pub(super) fn asm(&mut self, tokens: Range<usize>) -> Option<Asm> {
        let open = self.outline.find(tokens.clone(), Kind::OpenParen)?;
        let mut sections = self.asm_sections(self.outline.inside(open)).into_iter();
        let [template, outputs, inputs, clobbers] =
            std::array::from_fn(|_| sections.next().unwrap_or_default());
        let clobbers = self.outline.split_commas(clobbers).into_iter();
        Some(Asm {
            template: self.asm_string(template)?,
            is_volatile: self.qualifiers(tokens.start..open).is_volatile,
            outputs: self.asm_operands(outputs)?,
            inputs: self.asm_operands(inputs)?,
            clobbers: clobbers.map(|part| self.asm_string(part)).collect::<Option<_>>()?,
        })
    }

    /// The parts between the colons. A `::` holds an empty one.
    fn asm_sections(&self, tokens: Range<usize>) -> Vec<Range<usize>> {
        let (mut sections, mut start) = (Vec::new(), tokens.start);
        for index in self.outline.top_level(tokens.clone()) {
            match self.kind(index) {
                Kind::Colon => sections.push(start..index),
                Kind::Scope => sections.extend([start..index, index..index]),
                _ => continue,
            }
            start = index + 1;
        }
        sections.push(start..tokens.end);
        sections
    }

    fn asm_operands(&mut self, tokens: Range<usize>) -> Option<Vec<AsmOperand>> {
        self.outline.split_commas(tokens).into_iter().map(|part| self.asm_operand(part)).collect()
    }

    fn asm_string(&self, tokens: Range<usize>) -> Option<String> {
        let literals = self.tokens.get(tokens)?.iter();
        literals
            .map(|token| (token.kind == Kind::String).then(|| literal::string(&token.text)))
            .collect()
    }

    fn asm_operand(&mut self, tokens: Range<usize>) -> Option<AsmOperand> {
        let is_named = self.kind(tokens.start) == Kind::OpenBracket;
        let name = if is_named { Some(self.identifier(tokens.start + 1)?.name) } else { None };
        let open = self.outline.find(tokens.clone(), Kind::OpenParen)?;
        let constraint = self.asm_string(tokens.start + if is_named { 3 } else { 0 }..open)?;
        Some(AsmOperand { name, constraint, value: self.expression_in(self.outline.inside(open)) })
    }
}
