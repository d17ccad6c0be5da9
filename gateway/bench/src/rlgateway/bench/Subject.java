package rlgateway.bench;

import java.io.IOException;
import java.nio.file.Path;

/** A system that can be measured. It is started once, and all its rows share it. */
record Subject(String name, Starter starter) {
    interface Starter {
        /** @param origin the port of the backend */
        Running start(Lab lab, Path dir, int origin) throws IOException, InterruptedException;
    }
}
