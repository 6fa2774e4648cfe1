// Prog8 with poly8's additions.
//
// Every decision but the dangling `else` needs one token of lookahead, so the generated parser is plain switches and
// a cold process pays nothing for prediction. Three things make that possible:
//  - frontend/syntax/token_roles.cpp gives a token that has two uses a second type, listed under `tokens`.
//  - It also drops the line ends that only continue a line.
//  - An expression is a flat list of operands and operators; the AST builder applies precedence.
//
// frontend/syntax/scanner.cpp makes the tokens, and takes the fixed spellings from the end of this file.
// The grammar takes more than the language: the checker explains a statement in the wrong place better than we could.
grammar Prog8;

tokens {
    Name, Integer, Real, Text, Character,
    Newline,
    Tag,           // @zp
    Directive,     // %import
    Conditional,   // %if
    Assembly,      // %asm {{ ... }}
    SkippedBody,   // { ... } of a library sub, parsed when the program needs it
    Invalid,       // reported by the scanner

    // Names in a special place.
    Label,         // name: with its colon
    Encoding,      // sc: before a string or a character
    TypeName,      // starts a type, where a plain name could stand too

    // Words that are also ordinary names.
    Call, Case, Clobbers, Enum, Generic, Inline, On, Overload, Private, Public, Reentrant, Ref, Requires, Step, Type,
    Var,

    // Signs after an operand.
    Add, Subtract, BitAnd, Dereference, OpenCall, OpenIndex, OpenTypes, CloseTypes,

    NotIn,         // not in
    ConstRef,      // const ref
    ElseChoice,    // else ->
    ElseArm,       // the `else` of a %if
    SubType,       // the `sub` of a parameter's type
    Nothing        // after `return`, `repeat` or a directive that has no value
}

module: (items+=moduleItem | Newline)* EOF;

moduleItem
    : name=Name address=expression? members=group
    | directiveItem=directive
    | conditionalItem=moduleConditional
    ;

moduleConditional: Conditional value=expression then=moduleGroup (ElseArm (next=moduleConditional | otherwise=moduleGroup))?;

moduleGroup: '{' (items+=moduleItem | Newline)* '}';

// What a SkippedBody holds.
lateBody: members=group EOF;

group: '{' (items+=statement | Newline)* '}';

body: Newline? item=statement;

statement
    : assignmentItem=assignmentOrCall
    | ifItem=ifStatement
    | loopItem=loop
    | forItem=forLoop
    | whenItem=whenStatement
    | onItem=onStatement
    | exitItem=exitStatement
    | 'defer' deferred=body
    | groupItem=group
    | directiveItem=directive
    | conditionalItem=conditional
    | referenceItem=reference
    | (Label | Assembly)
    | visibility=(Private | Public)?
      ( variablesItem=variables
      | subItem=sub
      | aliasItem=alias
      | enumItem=enumeration
      | structItem=structure
      | typeItem=distinctType
      )
    ;

directive: Directive (arguments=expressions | OpenCall arguments=expressions ')' | Nothing);

conditional: Conditional value=expression then=group (ElseArm (next=conditional | otherwise=group))?;

// ---- Statements

assignmentOrCall
    : first=chain rest=assignment?
    | 'void' (discarded=chain | rest=assignment)
    ;

assignment
    : (',' targets+=target)* ('=' values+=expressions)+
    | op=('+=' | '-=' | '*=' | '/=' | '%=' | '&=' | '|=' | '^=' | '<<=' | '>>=') value=expression
    | op=('++' | '--')
    ;

target: place=chain | 'void';

ifStatement: test=condition then=body ('else' otherwise=body)?;

condition
    : 'if' value=expression
    | ('if_cs' | 'if_cc' | 'if_vs' | 'if_vc' | 'if_z' | 'if_eq' | 'if_nz' | 'if_ne' | 'if_neg' | 'if_mi' | 'if_pos' | 'if_pl')
    ;

loop
    : ('while' | 'unroll') value=expression inside=body
    | 'repeat' (value=expression | Nothing) inside=body
    | 'do' inside=body 'until' value=expression
    ;

forLoop: 'for' passing=(Ref | ConstRef)? declared=type? variable=path 'in' over=expression inside=body;

whenStatement: 'when' value=expression '{' (choices+=choice | Newline)* '}';

choice: (values=expressions '->' | ElseChoice) inside=body;

onStatement: On index=expression how=('goto' | Call) '(' targets=expressions ')' ('else' otherwise=body)?;

exitStatement
    : 'return' (values=expressions | Nothing)
    | 'goto' destination=expression
    | ('break' | 'continue')
    ;

// ---- Declarations

variables
    : (storage='const' declared=arrayType? | storage='&'? declared=arrayType | Var)
      tags+=Tag* names+=Name (',' names+=Name)* ('=' values=expressions)?
    ;

reference: passing=(Ref | ConstRef) declared=arrayType name=Name '=' place=expression;

alias: 'alias' name=Name '=' original=path;

enumeration: Enum name=Name '{' (members+=member (',' members+=member)*)? '}';

member: name=Name ('=' value=expression)?;

structure: 'struct' name=Name typeVariables=generic? '{' (fields+=field | Newline)* '}';

field: declaration=variables extents+=tag*;

distinctType: Type name=Name '=' base=type;

sub
    : isInline=Inline?
      ( kind=('sub' | 'asmsub') name=Name
      | kind=Case
        ( overload=path
        | op=('+' | '-' | '*' | '/' | '%' | '<<' | '>>' | '&' | '|' | '^' | '<' | '>' | '<=' | '>=' | '==' | '!=')
        )
      )
      header=signature (inside=group | skipped=SkippedBody)
    | kind='extsub' (bankTag=Tag bank=expression)? address=expression '=' name=Name header=signature
    | kind=Overload name=Name header=signature
    ;

signature
    : ('(' | OpenCall) (parameters+=parameter (',' parameters+=parameter)*)? ')'
      (Clobbers '(' (clobbered+=Name (',' clobbered+=Name)*)? ')')?
      ('->' results+=result (',' results+=result)*)?
      ( generics+=generic
      | Requires '(' requirements+=requirement (',' requirements+=requirement)* ')'
      | reentrant=Reentrant
      )*
    ;

parameter: declared=parameterType tags+=Tag* name=Name laterTags+=tag*;

parameterType
    : passing=(Ref | ConstRef)? declared=arrayType
    | SubType '(' (items+=parameterType (',' items+=parameterType)*)? ')' ('->' returned=arrayType)?
    ;

tag: name=Tag ('(' amount=expression ')')?;

result: declared=arrayType tags+=Tag*;

generic: Generic '(' items+=typeVariable (',' items+=typeVariable)* ')';

typeVariable: valueType=type? name=Name ('=' fallback=Name)?;

requirement: overload=path OpenCall argument=arrayType ')';

// ---- Types

type
    : pointers+='^^'*
      ( builtin=('bool' | 'ubyte' | 'byte' | 'uword' | 'word' | 'long' | 'float' | 'str')
      | names+=TypeName ('.' names+=Name)* arguments=typeArguments?
      )
    ;

arrayType: element=type stars+='*'* dimensions+=dimension*;

dimension: OpenIndex size=expression? ']';

typeArguments: OpenTypes items+=typeArgument (',' items+=typeArgument)* CloseTypes;

typeArgument: named=arrayType | sign='-'? literal=(Integer | Real | Character | 'true' | 'false') | '(' inner=expression ')';

path: names+=Name ('.' names+=Name)*;

// ---- Expressions

expressions: items+=expression (',' items+=expression)*;

expression: first=operand rest+=operation*;

operation
    : ( '*' | '/' | '%' | Add | Subtract | '<<' | '>>' | BitAnd | '^' | '|' | '<' | '>' | '<=' | '>=' | '==' | '!='
      | 'to' | 'downto' | Step | 'in' | NotIn | 'and' | 'or' | 'xor'
      ) right=operand
    | 'as' cast=type
    ;

operand
    : prefixes+=prefix*
      ( place=chain
      | literal=(Integer | Real | 'true' | 'false')
      | encoding=Encoding? literal=(Text | Character)
      | elements=array
      | named=type (':' elements=array)?
      )
    ;

// `if c a else b` is the prefix `if c a else` applied to b.
prefix
    : ('+' | '-' | '~' | 'not' | '&' | '&&' | '&<' | '&>')
    | test=condition Newline? 'then'? value=expression 'else'
    ;

array: '[' (items=expressions ('for' name=Name 'in' over=expression)?)? ']';

chain: (Name | '@'? '(' inner=expression close=')') suffixes+=suffix*;

suffix
    : '.' name=Name
    | OpenIndex index=expression ']'
    | OpenCall arguments=expressions? ')'
    | types=typeArguments
    | Dereference
    ;

// ---- Fixed spellings

Alias: 'alias'; And: 'and'; As: 'as'; Asmsub: 'asmsub'; Break: 'break'; Const: 'const'; Continue: 'continue';
Defer: 'defer'; Do: 'do'; Downto: 'downto'; Else: 'else'; Extsub: 'extsub'; False: 'false'; For: 'for'; Goto: 'goto';
If: 'if'; In: 'in'; Not: 'not'; Or: 'or'; Repeat: 'repeat'; Return: 'return'; Struct: 'struct';
Sub: 'sub'; Then: 'then'; To: 'to'; True: 'true'; Unroll: 'unroll'; Until: 'until'; Void: 'void'; When: 'when';
While: 'while'; Xor: 'xor';

Bool: 'bool'; Ubyte: 'ubyte'; Byte: 'byte'; Uword: 'uword'; Word: 'word'; Long: 'long'; Float: 'float'; Str: 'str';

IfCs: 'if_cs'; IfCc: 'if_cc'; IfVs: 'if_vs'; IfVc: 'if_vc'; IfZ: 'if_z'; IfEq: 'if_eq'; IfNz: 'if_nz'; IfNe: 'if_ne';
IfNeg: 'if_neg'; IfMi: 'if_mi'; IfPos: 'if_pos'; IfPl: 'if_pl';

Assign: '='; AddAssign: '+='; SubtractAssign: '-='; MultiplyAssign: '*='; DivideAssign: '/='; RemainderAssign: '%=';
AndAssign: '&='; OrAssign: '|='; XorAssign: '^='; ShiftLeftAssign: '<<='; ShiftRightAssign: '>>=';
Increment: '++'; Decrement: '--';

Plus: '+'; Minus: '-'; Star: '*'; Slash: '/'; Percent: '%'; Tilde: '~'; Bar: '|'; Caret: '^'; Pointer: '^^';
Ampersand: '&'; TypedAddress: '&&'; LsbAddress: '&<'; MsbAddress: '&>'; ShiftLeft: '<<'; ShiftRight: '>>';
Less: '<'; Greater: '>'; LessEqual: '<='; GreaterEqual: '>='; Equal: '=='; NotEqual: '!=';
OpenParen: '('; CloseParen: ')'; OpenBracket: '['; CloseBracket: ']'; OpenBrace: '{'; CloseBrace: '}';
Comma: ','; Dot: '.'; Colon: ':'; Arrow: '->'; At: '@';
