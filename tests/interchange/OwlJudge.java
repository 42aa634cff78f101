// The OWL API, on which Protégé is built, behind a line protocol. Each request is one line of words joined by
// tabs. Each reply is any number of lines and then an empty one; a failure is one line that starts with "!".

import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.stream.Stream;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.formats.*;
import org.semanticweb.owlapi.io.*;
import org.semanticweb.owlapi.model.*;
import org.semanticweb.owlapi.profiles.OWL2DLProfile;
import org.semanticweb.owlapi.util.OWLEntityRenamer;

public class OwlJudge {
    public static void main(String[] arguments) throws IOException {
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        var output = new PrintStream(new FileOutputStream(FileDescriptor.out), false, StandardCharsets.UTF_8);
        System.setOut(System.err);
        for (String line; (line = input.readLine()) != null; ) {
            try {
                answer(line.split("\t")).forEach(one -> output.println(oneLine(one)));
            } catch (Exception | LinkageError error) {
                output.println("!" + oneLine(error));
            }
            output.println();
            output.flush();
        }
    }

    static Stream<?> answer(String[] words) throws Exception {
        OWLOntology ontology = load(words[1]);
        return switch (words[0]) {
            case "axioms" -> Stream.of(
                    Stream.of(ontology.getOntologyID()).filter(id -> !id.isAnonymous()),
                    ontology.importsDeclarations(), ontology.annotations(), ontology.axioms())
                .flatMap(part -> part);
            case "violations" -> new OWL2DLProfile().checkOntology(ontology).getViolations().stream();
            case "save" -> save(ontology, words);
            default -> throw new IllegalArgumentException(words[0]);
        };
    }

    /** save SOURCE TARGET FORMAT, then any of "add FILE", "remove FILE" and "rename OLD NEW". */
    static Stream<?> save(OWLOntology ontology, String[] words) throws Exception {
        var manager = ontology.getOWLOntologyManager();
        for (int at = 4; at < words.length; at++) {
            var edit = words[at].split(" ", 2);
            switch (edit[0]) {
                case "add" -> ontology.addAxioms(load(edit[1]).axioms());
                case "remove" -> ontology.removeAxioms(load(edit[1]).axioms());
                default -> {
                    var iris = edit[1].split(" ");
                    var renamer = new OWLEntityRenamer(manager, java.util.Set.of(ontology));
                    manager.applyChanges(renamer.changeIRI(IRI.create(iris[0]), IRI.create(iris[1])));
                }
            }
        }
        OWLDocumentFormat format = switch (words[3]) {
            case "owlxml" -> new OWLXMLDocumentFormat();
            case "functional" -> new FunctionalSyntaxDocumentFormat();
            case "manchester" -> new ManchesterSyntaxDocumentFormat();
            case "turtle" -> new TurtleDocumentFormat();
            default -> new RDFXMLDocumentFormat();
        };
        if (ontology.getFormat().isPrefixOWLDocumentFormat()) {
            format.asPrefixOWLDocumentFormat().copyPrefixesFrom(ontology.getFormat().asPrefixOWLDocumentFormat());
        }
        ontology.saveOntology(format, IRI.create(new File(words[2])));
        return Stream.empty();
    }

    /** Every import is mapped to a file that does not exist, so nothing is fetched. */
    static OWLOntology load(String path) throws OWLOntologyCreationException {
        var manager = OWLManager.createOWLOntologyManager();
        manager.getIRIMappers().add((OWLOntologyIRIMapper) iri -> IRI.create(new File(path + ".absent")));
        var settings = new OWLOntologyLoaderConfiguration()
            .setMissingImportHandlingStrategy(MissingImportHandlingStrategy.SILENT);
        return manager.loadOntologyFromOntologyDocument(new FileDocumentSource(new File(path)), settings);
    }

    static String oneLine(Object thing) {
        return thing.toString().replace("\n", "\\n").replace("\r", "\\r");
    }
}
