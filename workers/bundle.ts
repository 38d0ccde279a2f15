// A step of the build: bundling the workflows at each start would cost seconds and hundreds of megabytes.
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';

export const WORKFLOW_BUNDLE = path.join(__dirname, '../workflow-bundle.js');

async function build(): Promise<void> {
  const workflowsPath = require.resolve('../workflows');
  const { code } = await bundleWorkflowCode({
    workflowsPath,
    // Otherwise every workflow runs every module's top level again. So workflow modules may keep no state there.
    preloadModules: [workflowsPath],
    logger: new DefaultLogger('WARN'),
  });
  await writeFile(WORKFLOW_BUNDLE, code);
}

if (require.main === module) void build();
