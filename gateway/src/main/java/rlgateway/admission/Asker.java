package rlgateway.admission;

import java.util.List;
import java.util.function.Consumer;
import rlgateway.engine.Cancellable;
import rlgateway.engine.Claim;
import rlgateway.engine.Engine;
import rlgateway.engine.Verdict;

/** A way to put claims to an engine. */
@FunctionalInterface
interface Asker {
    Asker DIRECT = Engine::decide;

    Cancellable ask(Engine engine, List<Claim> claims, String label, Consumer<Verdict> answer);
}
