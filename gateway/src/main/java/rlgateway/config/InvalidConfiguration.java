package rlgateway.config;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The configuration cannot be used. The message lists every error, one a line. */
public final class InvalidConfiguration extends Exception {
    private static final long serialVersionUID = 1;

    private final transient List<Problem> problems;
    private final transient List<Problem> warnings;
    private final transient Set<Path> files;

    InvalidConfiguration(List<Problem> problems, List<Problem> warnings, Set<Path> files) {
        super(problems.stream().map(Problem::toString).collect(Collectors.joining("\n")), null, false, false);
        this.problems = problems;
        this.warnings = warnings;
        this.files = files;
    }

    /** The errors, by file and line. */
    public List<Problem> problems() {
        return problems;
    }

    public List<Problem> warnings() {
        return warnings;
    }

    /** Every file that was read or looked for: a change to one of them may mend the configuration. */
    public Set<Path> files() {
        return files;
    }
}
