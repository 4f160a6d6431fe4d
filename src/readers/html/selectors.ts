import { compile } from "css-select";
import { isTraversal, parse, type Selector, SelectorType } from "css-what";
import { type AnyNode, type Element, isComment, isTag, type ParentNode } from "domhandler";
import nthCheck from "nth-check";

type Test = (element: Element) => boolean;

/** `key` is one of the `keysOf` each element that can match, so that most selectors need never be tried. */
export type CompiledSelector = { matches: Test; specificity: number; key: string };

const NTH = /^nth-(last-)?(child|of-type)$/;

const WEIGHT = { id: 2 ** 20, class: 2 ** 10, tag: 1 };

/** States that nothing on paper is in. css-select knows :hover, :active and :visited itself. */
const NEVER = ["focus", "focus-within", "focus-visible", "target", "popover-open", "modal", "host"];

const PSEUDO_CLASSES = {
  ...Object.fromEntries(NEVER.map((name) => [name, () => false])),
  open: ":is(details, dialog)[open]",
  "placeholder-shown": ':is(input:not([value]), input[value=""], textarea:empty)[placeholder]',
  empty: (element: Element) => element.children.every(isComment),
};

/** css-what marks `#name` and `.name`, unlike other attribute selectors, by how it treats their case. */
function shorthandOf(token: Selector): string | undefined {
  if (token.type !== SelectorType.Attribute || token.ignoreCase !== "quirks") return undefined;
  return (token.name === "id" ? "#" : ".") + token.value.toLowerCase();
}

function weightOf(token: Selector): number {
  if (token.type === SelectorType.Tag) return WEIGHT.tag;
  if (token.type === SelectorType.Attribute) return shorthandOf(token)?.startsWith("#") ? WEIGHT.id : WEIGHT.class;
  if (token.type !== SelectorType.Pseudo || token.name === "where") return 0;
  return Array.isArray(token.data) ? Math.max(...token.data.map(specificityOf)) : WEIGHT.class;
}

function specificityOf(tokens: Selector[]): number {
  return tokens.reduce((sum, token) => sum + weightOf(token), 0);
}

function keyOf(tokens: Selector[]): string {
  const subject = tokens.slice(tokens.findLastIndex(isTraversal) + 1);
  const tag = subject.find((token) => token.type === SelectorType.Tag);
  return subject.map(shorthandOf).find(Boolean) ?? tag?.name.toLowerCase() ?? "*";
}

export function keysOf({ name, attribs }: Element): string[] {
  const keys = ["*", name];
  if (attribs.id) keys.push(`#${attribs.id.toLowerCase()}`);
  for (const word of new Set(attribs.class?.toLowerCase().split(/\s+/))) keys.push(`.${word}`);
  return keys;
}

/** Makes a test that goes through each element's children only once. `choose` picks those that pass. */
function amongSiblings(choose: (siblings: Element[]) => Element[]): Test {
  const seen = new Set<ParentNode>();
  const chosen = new Set<Element>();
  return (element) => {
    const { parent } = element;
    if (parent && !seen.has(parent)) {
      seen.add(parent);
      for (const sibling of choose(parent.children.filter(isTag))) chosen.add(sibling);
    }
    return chosen.has(element);
  };
}

/**
 * css-select goes through an element's siblings anew for each `:nth-child` and `~`, which is quadratic in a long table.
 * Those parts are therefore replaced by pseudo-classes that remember their answers.
 */
function compileLinear(selectors: Selector[][], quirksMode: boolean): Test {
  const remembered: Record<string, Test> = {};

  function asPseudoClass(test: Test): Selector {
    const name = `remembered-${Object.keys(remembered).length}`;
    remembered[name] = test;
    return { type: SelectorType.Pseudo, name, data: null };
  }

  function nthTest(name: string, argument: string): Test {
    const [formula = "", filter] = argument.split(/\sof\s/i);
    const isAt = nthCheck(formula);
    const counts = filter ? compileLinear(parse(filter), quirksMode) : () => true;
    return amongSiblings((siblings) => {
      const counted = siblings.filter((sibling) => counts(sibling));
      if (name.includes("last")) counted.reverse();
      const groups = Map.groupBy(counted, (sibling) => (name.endsWith("type") ? sibling.name : ""));
      return [...groups.values()].flatMap((group) => group.filter((_, index) => isAt(index)));
    });
  }

  function followsTest(earlier: Selector[]): Test {
    const isEarlier = compileLinear([earlier], quirksMode);
    return amongSiblings((siblings) => {
      const first = siblings.findIndex((sibling) => isEarlier(sibling));
      return first < 0 ? [] : siblings.slice(first + 1);
    });
  }

  function rewriteToken(token: Selector): Selector {
    if (token.type !== SelectorType.Pseudo || token.data === null) return token;
    if (typeof token.data === "string") {
      return NTH.test(token.name) ? asPseudoClass(nthTest(token.name, token.data)) : token;
    }
    // The selectors in :has() start from the element, so their first part cannot be tested alone.
    return { ...token, data: token.data.map(token.name === "has" ? (tokens) => tokens.map(rewriteToken) : rewrite) };
  }

  function rewrite(tokens: Selector[]): Selector[] {
    const split = tokens.findLastIndex(({ type }) => type === SelectorType.Sibling);
    const rest = tokens.slice(split + 1).map(rewriteToken);
    return split < 0 ? rest : [asPseudoClass(followsTest(tokens.slice(0, split))), ...rest];
  }

  const rewritten = selectors.map(rewrite);
  const pseudos = { ...PSEUDO_CLASSES, ...remembered };
  return compile<AnyNode, Element>(rewritten, { pseudos, quirksMode, relativeSelector: false });
}

/** The selectors of a rule, without those that are invalid or that select no element, such as `::before`. */
export function compileSelectors(text: string, quirksMode: boolean): CompiledSelector[] {
  function compileOne(tokens: Selector[]): CompiledSelector[] {
    try {
      return [{ specificity: specificityOf(tokens), key: keyOf(tokens), matches: compileLinear([tokens], quirksMode) }];
    } catch {
      return [];
    }
  }
  try {
    return parse(text).flatMap(compileOne);
  } catch {
    return [];
  }
}
