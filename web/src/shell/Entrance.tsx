import { useQuery } from "@tanstack/react-query";
import { lazy, Suspense, useEffect } from "react";
import { Redirect, useLocation, useSearchParams } from "wouter";
import { basePath } from "../api/client";
import { SessionContext, sessionQuery } from "../api/session";
import { ownPage } from "../text/url";
import { Failure, Loading } from "../ui/States";
import { Shell } from "./Shell";
import { SignIn } from "./SignIn";

const TerminalPage = lazy(() => import("../pages/terminal/TerminalPage"));

/** Shows the sign-in page or the rest of the UI, as the session has it. */
export function Entrance() {
  const { data: session, error, refetch } = useQuery(sessionQuery);
  const [path] = useLocation();
  const [search] = useSearchParams();
  if (!session) return <main>{error ? <Failure error={error} retry={refetch} /> : <Loading />}</main>;
  if (path === "/login") {
    const next = ownPage(search.get("return_url"), location.origin, basePath) ?? "/applications";
    if (!session.user.loggedIn) return <SignIn settings={session.settings} next={next} />;
    // The terminal needs a document of its own, for its content security policy.
    return next.startsWith("/shell?") ? <Load address={basePath + next} /> : <Redirect to={next} replace />;
  }
  if (!session.admitted) return <Redirect to={signInPath()} replace />;
  if (path === "/shell") {
    return (
      <Suspense fallback={<Loading />}>
        <TerminalPage />
      </Suspense>
    );
  }
  return (
    <SessionContext value={session}>
      {/* Nothing that one user has opened is left for the next. */}
      <Shell key={session.user.username} signInPath={signInPath} />
    </SessionContext>
  );
}

function Load({ address }: { address: string }) {
  useEffect(() => {
    location.replace(address);
  }, [address]);
  return <Loading />;
}

function signInPath(): string {
  return `/login?${new URLSearchParams({ return_url: location.href }).toString()}`;
}
