import type { VNode } from "preact";
import { Card, Empty, Failure, Loading, Page, useLoad } from "../ui";
import { stepName } from "../wording";
import { Bench } from "./bench";
import { newStep, stepsOf } from "./chain";
import { ToolLinks, useOperations } from "./links";
import { Obstacle } from "./obstacle";
import { CurlLine, loadRecipes } from "./recipe-dialogs";
import { RecipeList } from "./recipe-list";
import type { Operations } from "./records";
import { chainTitle, obstacleTo, TOOLS } from "./tools";

function DeadEnd({ title, reason, children }: { title: string; reason: string; children?: VNode }): VNode {
  return (
    <Page title={title}>
      <Card>
        <Empty title={reason}>
          {children}
          <a href="#/tools">All tools</a>
        </Empty>
      </Card>
    </Page>
  );
}

function ToolPage({ op, operations }: { op: string; operations: Operations }): VNode {
  const title = stepName(op);
  const obstacle = obstacleTo(op, operations);
  if (obstacle) {
    return (
      <DeadEnd title={title} reason={obstacle.label}>
        <Obstacle op={op} operations={operations} />
      </DeadEnd>
    );
  }
  return (
    <Page title={title} lead={operations[op]?.summary}>
      <Bench name={op} operations={operations} firstSteps={() => [newStep(op)]} />
    </Page>
  );
}

function RecipePage({ id, operations }: { id: string; operations: Operations }): VNode {
  const { data: recipes, error, reload } = useLoad(loadRecipes, []);
  if (!recipes) return error ? <Failure error={error} retry={reload} /> : <Loading />;
  const recipe = recipes.find((one) => one.id === id);
  if (!recipe) return <DeadEnd title="Not found" reason="You have no such recipe" />;
  const saved = { recipe, onSaved: reload };
  return (
    <Page title={recipe.name} lead={chainTitle(recipe.steps)}>
      <Bench name={`recipe:${id}`} operations={operations} firstSteps={() => stepsOf(recipe)} {...saved} />
      <Card title="From a script">
        <CurlLine recipe={recipe} />
      </Card>
    </Page>
  );
}

function Workplace({ section }: { section: string }): VNode {
  const { data: operations, error, reload } = useOperations();
  if (!operations) return error ? <Failure error={error} retry={reload} /> : <Loading />;
  const [name, recipeId] = section.split("/");
  if (name === "recipes" && recipeId) return <RecipePage id={recipeId} operations={operations} />;
  if (TOOLS.some(({ op }) => op === section)) return <ToolPage op={section} operations={operations} />;
  return <DeadEnd title="Not found" reason="There is no such tool" />;
}

export function ToolsPage({ section }: { section: string }): VNode {
  if (section) return <Workplace key={section} section={section} />;
  return (
    <Page title="Tools" lead="For PDFs, and for documents and pictures, which become PDFs first.">
      <ToolLinks />
      <RecipeList />
    </Page>
  );
}
