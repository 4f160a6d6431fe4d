import { cancelAccountJobs, cancelAnyJob } from "../../service/admin-jobs";
import { type Endpoint, endpoint } from "../endpoint";
import { accountInPath, asActor } from "./admin-accounts";

export const ADMIN_JOBS: Endpoint[] = [
  endpoint({
    method: "POST",
    path: "/jobs/:id/cancel",
    operation: "cancelAnyJob",
    summary: "Cancel a job or a conversion of any account",
    status: 204,
    errors: ["not_found", "wrong_state"],
    async handle(call) {
      await cancelAnyJob(asActor(call), call.id);
      return new Response(null, { status: 204 });
    },
  }),

  endpoint({
    method: "POST",
    path: "/accounts/:id/cancel-jobs",
    operation: "cancelAccountJobs",
    summary: "Cancel all that an account has running or waiting",
    status: 200,
    errors: ["not_found"],
    async handle(call) {
      call.liftIdleTimeout();
      return { cancelled: await cancelAccountJobs(asActor(call), await accountInPath(call)) };
    },
  }),
];
