"""What lecturers call an answer and an exercise, in every language that Quarto has words for."""


def _words(*groups: str) -> frozenset[str]:
    return frozenset(" ".join(groups).casefold().split())


# Quarto's own word for a solution, its plural, and the language's words for an answer.
ANSWER = _words(
    "solution solutions answer answers soln solns ans",
    "решение решения отговор отговори ответ ответы рішення розв'язання розв'язок відповідь",
    "solució solucions resposta respostes solución soluciones respuesta respuestas",
    "solução soluções respostas resolução gabarito",
    "corrigé corrigés réponse réponses soluzione soluzioni risposta risposte",
    "řešení odpověď odpovědi riešenie riešenia odpoveď odpovede",
    "rozwiązanie rozwiązania odpowiedź odpowiedzi rešitev rešitve rešenje rešenja odgovor odgovori",
    "løsning løsninger løysing løysingar løsningsforslag svar fasit",
    "lausn lausnir lösning lösningar lösningsförslag facit",
    "lösung lösungen loesung musterlösung musterlösungen lösungsvorschlag lösungsweg",
    "antwort antworten oplossing oplossingen uitwerking antwoord antwoorden",
    "λύση λύσεις απάντηση απαντήσεις פתרון פתרונות תשובה תשובות",
    "emaitza ebazpena erantzuna ratkaisu ratkaisut malliratkaisu vastaus vastaukset",
    "sprendimas sprendimai atsakymas atsakymai pemecahan penyelesaian solusi jawaban",
    "çözüm çözümler cevap cevaplar yanıt 解答 解答例 答え 回答 해답 정답 풀이 答案 参考答案 解",
)

QUESTION = _words(
    "exercise question problem task challenge activity part q ex",
    "упражнение задача задание вопрос въпрос вправа завдання",
    "exercici ejercicio exercício pregunta questão problema tarea",
    "exercice problème partie esercizio domanda",
    "cvičení cvičenie úloha otázka ćwiczenie zadanie pytanie naloga zadatak",
    "øvelse opgave oppgave oppgåve uppgift övning verkefni",
    "übungsaufgabe aufgabe übung frage teil oefening vraag",
    "άσκηση ερώτηση תרגיל שאלה ariketa harjoitus tehtävä užduotis latihan soal",
    "egzersiz alıştırma soru 习题 练习 練習 問題 问题 예제 문제",
)

# In the title of a box that folds, as in "Click here once you have your own answer".
INVITATION = _words(
    "show see view reveal click expand check compare hide toggle open unfold",
    "voir afficher cliquez ver mostrar mostra clic clique anzeigen zeigen klicken aufklappen",
    "toon klik visa vis показать pokaż näytä",
)

# What may stand beside the word in a title that announces an answer and nothing more.
BESIDE_ANSWER = INVITATION | _words(
    "a an the my our your one to for of and with here below above this previous",
    "la le les die mögliche",
    "model sample suggested possible example worked full short correct reference official",
    "alternative proposed expected instructor instructor's key code cell discussion explanation",
)

# Of a profile, a tag or a class: whom it is for.
STAFF = _words("instructor instructors teacher teachers lecturer tutor staff private secret")
STUDENTS = _words("student students")
