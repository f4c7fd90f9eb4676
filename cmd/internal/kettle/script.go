package kettle

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const millisPerDay = 24 * 60 * 60 * 1000

// The values of a script. A Date is a *moment, since its methods change it in place.
type (
	// millis is what getTime returns, and dayOfMonth what getDate returns.
	millis     moment
	dayOfMonth struct {
		of    *moment
		shift int
	}
)

// scope is a script's variables. Any expression that it does not understand is nil.
type scope map[string]any

// runScripts follows a JavaScript step that does nothing but date arithmetic.
func runScripts(dates *row[moment], s *step) error {
	variables := scope{}
	for i, m := range dates.values {
		variables[dates.names[i]] = &m
	}
	for _, script := range s.Scripts {
		if kind := strings.TrimSpace(script.Type); kind == "1" || kind == "2" {
			return errors.New("it has a start or end script, which cannot be translated")
		} else if kind != "-1" {
			if err := variables.run(script.Text); err != nil {
				return err
			}
		}
	}
	for _, f := range s.Fields {
		result, ok := variables[f.Name].(*moment)
		if !ok {
			return fmt.Errorf("the script does not set the field %q to a date", f.Name)
		}
		m, err := result.convert(field{Type: f.Type, Precision: f.Precision})
		if err != nil {
			return fmt.Errorf("the field %q: %w", f.Name, err)
		}
		if i := slices.Index(dates.names, cmp.Or(f.Rename, f.Name)); i >= 0 && f.Replace.yes() {
			dates.values[i] = m
		} else {
			dates.add(cmp.Or(f.Rename, f.Name), m)
		}
	}
	return nil
}

var newDate = regexp.MustCompile(`\bnew[ \t]+Date\b`)

// run uses Go's parser: but for "new" and single quotes, the JavaScript that can be translated is also Go.
func (v scope) run(script string) error {
	const maxScript = 16 << 10
	if len(script) > maxScript {
		return fmt.Errorf("its script is longer than the limit of %d KiB", maxScript>>10)
	}
	script = strings.ReplaceAll(newDate.ReplaceAllString(script, "newDate"), "'", `"`)
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", "package p; func _() {"+script+"\n}", parser.SkipObjectResolution)
	if err != nil || len(file.Decls) != 1 {
		return errors.New("its script is more than adding days to a date; write the job by hand")
	}
	for _, statement := range file.Decls[0].(*ast.FuncDecl).Body.List {
		if !v.execute(statement) {
			return fmt.Errorf("line %d of its script is more than adding days to a date; write the job by hand",
				positions.Position(statement.Pos()).Line)
		}
	}
	return nil
}

func (v scope) execute(statement ast.Stmt) bool {
	switch s := statement.(type) {
	case *ast.EmptyStmt:
		return true
	case *ast.ExprStmt:
		return v.evaluate(s.X) != nil
	case *ast.AssignStmt:
		return s.Tok == token.ASSIGN && len(s.Lhs) == 1 && v.assign(s.Lhs[0], s.Rhs)
	case *ast.DeclStmt:
		if specs := s.Decl.(*ast.GenDecl).Specs; len(specs) == 1 {
			spec, ok := specs[0].(*ast.ValueSpec)
			return ok && len(spec.Names) == 1 && v.assign(spec.Names[0], spec.Values)
		}
	}
	return false
}

func (v scope) assign(to ast.Expr, from []ast.Expr) bool {
	name, ok := to.(*ast.Ident)
	if !ok || len(from) != 1 {
		return false
	}
	v[name.Name] = v.evaluate(from[0])
	return v[name.Name] != nil
}

func (v scope) evaluate(expression ast.Expr) any {
	switch e := expression.(type) {
	case *ast.ParenExpr:
		return v.evaluate(e.X)
	case *ast.Ident:
		return v[e.Name]
	case *ast.BasicLit:
		if n, err := strconv.ParseInt(e.Value, 0, 40); err == nil {
			return int(n)
		} else if text, err := strconv.Unquote(e.Value); err == nil {
			return text
		}
	case *ast.UnaryExpr:
		return calculate(0, e.Op, v.evaluate(e.X))
	case *ast.BinaryExpr:
		return calculate(v.evaluate(e.X), e.Op, v.evaluate(e.Y))
	case *ast.CallExpr:
		return v.call(e)
	}
	return nil
}

// call treats a method as a function whose first argument is its object.
func (v scope) call(e *ast.CallExpr) any {
	var name string
	var args [3]any
	expressions := e.Args
	switch f := e.Fun.(type) {
	case *ast.Ident:
		name = f.Name
	case *ast.SelectorExpr:
		name, expressions = "."+f.Sel.Name, append([]ast.Expr{f.X}, e.Args...)
	}
	if len(expressions) > len(args) {
		return nil
	}
	for i, expression := range expressions {
		if args[i] = v.evaluate(expression); args[i] == nil {
			return nil
		}
	}
	return callFunction(name+"/"+strconv.Itoa(len(expressions)), args)
}
